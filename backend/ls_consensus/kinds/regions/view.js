// Regions: everybody's shapes on one canvas, or everybody's segments along one axis.

views.regions = (holder, part, task) => {
  if (!part.slots.length) {
    holder.append(html("p", { class: "muted" }, "Nobody marked anything."));
    return;
  }
  // The gold's regions are numbered first, as per-region answers refer to them.
  const inOrder = part.slots.filter((slot) => !slot.detail.relation).toSorted((a, b) => (a.gold === null) - (b.gold === null));
  inOrder.forEach((slot, at) => Object.assign(slot, { number: at + 1, sought: isSought(part, slot) }));
  const sheets = Map.groupBy(inOrder, ({ detail }) => `${detail.axis} ${detail.item_index} ${detail.channel}`);
  for (const slots of sheets.values()) {
    const { axis, item_index: item, channel } = slots[0].detail;
    if (sheets.size > 1) holder.append(html("h3", {}, isShown(item) && `Item ${item + 1} `, isShown(channel) && `Channel ${channel + 1}`));
    (axis === "time" ? drawSegments : drawShapes)(holder, part, slots, task);
  }
  const relations = part.slots.filter((slot) => slot.detail.relation);
  if (relations.length) slotTable(holder, relations, "Between regions", () => "A relation");
};

function formOf(part, slot, who) {
  if (who === null && part.chosen === undefined) return slot.gold === null ? null : slot.detail.gold;
  return own(slot.detail.drawn, who ?? part.chosen);
}

function drawShapes(holder, part, slots, task) {
  const [width, height] = slots[0].detail.size ?? [1000, 750];
  const ringsOf = (form) => form.rings.map((ring) => ring.map(([x, y]) => [(x * width) / 100, (y * height) / 100]));
  const pixels = (form) => ringsOf(form).flat();
  const closeUp = boundsOf(slots.flatMap((slot) => Object.values(slot.detail.drawn).flatMap(pixels)), width, height);
  const room = holder.clientWidth - (holder.clientWidth > 600 ? 340 : 28);
  const unit = Math.max(closeUp[2] / Math.max(room, 200), closeUp[3] / 560); // about one pixel on the screen
  const layers = new Map([...part.people, null].map((who) => [who, []]));

  function shape(slot, who, at) {
    const form = formOf(part, slot, who);
    if (!form) return null;
    const points = pixels(form);
    const style = who === null ? classes("shape gold", slot.tied && "tied") : classes("shape", personStyle(at));
    const title = svg("title", {}, who === null ? `Gold: ${slot.gold}` : `${nameOf(who)}: ${slot.votes.get(who)}`);
    const node = points.length === 1
      ? svg("circle", { class: style, cx: points[0][0], cy: points[0][1], r: (who === null ? 8 : 4) * unit }, title)
      : svg("path", { class: style, d: ringsOf(form).map((ring) => `M${ring.join(" ")}Z`).join(""), "fill-rule": "evenodd" }, title);
    layers.get(who).push(node);
    return node;
  }

  const taken = [];
  function tag(slot) {
    const form = formOf(part, slot, null) ?? Object.values(slot.detail.drawn)[0];
    const points = pixels(form);
    const lift = points.length === 1 ? 13 : 6; // clear of a keypoint's circle
    const corner = points.reduce((best, point) => (point[0] + point[1] < best[0] + best[1] ? point : best));
    const wanted = [corner[0], corner[1] - lift * unit];
    const [x, y] = freePlace(wanted, [(textWidth(slot.number, 12, 700) + 5) * unit, 16 * unit], closeUp, taken);
    const style = { fontSize: `${12 * unit}px`, strokeWidth: `${3 * unit}px` };
    return [
      Math.hypot(x - wanted[0], y - wanted[1]) > 10 * unit && svg("line", { class: "leader", x1: corner[0], y1: corner[1], x2: x + 4 * unit, y2: y - 4 * unit }),
      svg("text", { class: classes("tag", slot.gold === null && "dropped"), x, y, style }, slot.number),
    ];
  }

  const frame = svg("rect", { class: "frame", width, height });
  const groups = new Map(slots.map((slot) =>
    [slot, svg("g", { class: slot.sought && "sought" }, shape(slot, null), part.people.map((who, at) => shape(slot, who, at)), tag(slot))]));
  const canvas = svg("svg", { class: "canvas", viewBox: closeUp.join(" "), role: "img", "aria-label": "Everybody’s regions, drawn together" }, frame, [...groups.values()]);
  const underlay = (href, url) => frame.after(svg("image", {
    href, width, height, preserveAspectRatio: "none", onerror: ({ target }) => { target.remove(); side.append(notLoaded("image", url)); },
  }));
  const side = html("div", { class: "layers" }, [null, ...part.people].map((who, at) => layerSwitch(who, at - 1, layers.get(who), slots, canvas)),
    zoomButton(canvas, closeUp, [0, 0, width, height]),
    imageButton(task, part, slots[0].detail.item_index, underlay));
  holder.append(html("div", { class: "drawing" }, canvas, side));

  const light = (slot, on) => () => {
    canvas.classList.toggle("focused", on);
    groups.get(slot).classList.toggle("lit", on);
  };
  slotTable(holder, slots, "Region", (slot) => slot.number, (slot) =>
    ({ tabindex: 0, onmouseenter: light(slot, true), onfocus: light(slot, true), onmouseleave: light(slot, false), onblur: light(slot, false) }));
}

const personStyle = (at) => `${hue(at)} dash-${Math.floor(at / HUES) % 3}`;

// The nearest place in view for a text of this size that covers no earlier one. It is added to `taken`.
function freePlace([x, y], [width, height], [left, top, across, down], taken) {
  const inView = ([i, j]) => [
    Math.max(left, Math.min(x + i * width, left + across - width)), Math.max(top + height, Math.min(y + j * height, top + down))];
  const isFree = ([x, y]) => taken.every((other) => x + width <= other.x || other.x + other.width <= x || Math.abs(y - other.y) >= height * 0.99);
  const place = TAG_STEPS.values().map(inView).find(isFree) ?? inView([0, 0]);
  taken.push({ x: place[0], y: place[1], width });
  return place;
}

const TAG_STEPS = Array.from({ length: 121 }, (_, at) => [(at % 11) - 5, Math.floor(at / 11) - 5])
  .sort((a, b) => Math.hypot(...a) - Math.hypot(...b));

function missedAndInvented(slots, who) {
  const settled = slots.filter((slot) => !slot.tied && slot.votes.has(who));
  const missed = settled.filter((slot) => slot.gold !== null && slot.votes.get(who) === null).length;
  const invented = settled.filter((slot) => slot.gold === null && slot.votes.get(who) !== null).length;
  return [missed > 0 && `, ${missed} missed`, invented > 0 && `, ${invented} invented`];
}

// Pointing at a person, or focusing their switch, shows their regions alone against the gold.
function layerSwitch(who, at, nodes, slots, canvas) {
  const onchange = ({ target }) => nodes.forEach((node) => node.toggleAttribute("hidden", !target.checked));
  const alone = (on) => () => {
    canvas.classList.toggle("alone", on);
    for (const node of nodes) node.classList.toggle("lit", on);
  };
  return html("label", { onmouseenter: alone(true), onmouseleave: alone(false), onfocusin: alone(true), onfocusout: alone(false) },
    html("input", { type: "checkbox", checked: "", onchange }), " ",
    html("span", { class: classes("swatch", who !== null && personStyle(at)) }),
    who === null ? html("b", {}, "Gold") : isolated(nameOf(who)), " ", html("small", {}, "(", nodes.length, missedAndInvented(slots, who), ")"));
}

function zoomButton(canvas, closeUp, whole) {
  const onclick = ({ target }) => {
    const zoomOut = canvas.getAttribute("viewBox") === closeUp.join(" ");
    canvas.setAttribute("viewBox", (zoomOut ? whole : closeUp).join(" "));
    target.textContent = zoomOut ? "Zoom to the regions" : "Show the whole frame";
  };
  return closeUp.join() !== whole.join() && html("button", { onclick }, "Show the whole frame");
}

function imageButton(task, part, item, show) {
  const images = task.fields.filter((entry) => entry.media === "image");
  const image = images.find((entry) => entry.name === part.control.field) ?? images[0];
  const url = image?.urls[item ?? 0];
  if (url?.startsWith("data:")) show(url, url);
  else if (url) return html("button", { onclick: ({ target }) => { show(mediaAddress(task, image, item ?? 0), url); target.remove(); } }, "Draw over the image");
  return null;
}

function drawSegments(holder, part, slots) {
  const forms = slots.flatMap((slot) => Object.values(slot.detail.drawn));
  const first = forms.reduce((best, form) => (form.start < best.start ? form : best));
  const last = forms.reduce((best, form) => (form.end > best.end ? form : best));
  const start = first.start;
  const length = last.end - start || 1;
  const hues = labelHues(part.control, slots.flatMap((slot) => [slot.gold, ...slot.votes.values()]));
  // Enough decimals for a hundredth of the axis, as a series may count in tiny units.
  const maximumFractionDigits = Math.min(Math.max(2, 2 - Math.floor(Math.log10(last.end - start || Math.abs(start) || 1))), 20);
  const short = (time) => time.toLocaleString("en", { maximumFractionDigits });
  const ends = (form) => form.given?.map(String) ?? [form.start, form.end].map(short);
  const range = (form) => [...new Set(ends(form))].join(" to ");
  // Dates and frames are shown as they were given, so only the axis's ends have a name.
  const ticks = first.given ? [ends(first)[0], ends(last)[1]] : [0, 1, 2, 3, 4].map((quarter) => short(start + (quarter * length) / 4));
  const bars = (who) => slots.filter((slot) => formOf(part, slot, who)).map((slot) => {
    const form = formOf(part, slot, who);
    const label = who === null ? slot.gold : slot.votes.get(who);
    const [left, right] = [form.start, form.end].map((time) => (100 * (time - start)) / length);
    return { left, right, label, title: `${label}: ${range(form)}`, style: classes(hues.get(label), slot.sought && "sought", who === null && slot.tied && "tied") };
  });
  holder.append(html("div", { class: "passage segments" },
    laneRows("Gold", bars(null), "%", true),
    part.people.map((who) => laneRows(nameOf(who), bars(who), "%")),
    html("div", { class: "time-axis" }, ticks.map((tick) => html("span", {}, tick)))));
  holder.append(html("p", { class: "legend" }, hueLegend(hues)));
  slotTable(holder, slots, "Segment", (slot) =>
    `${slot.number}: ${range(formOf(part, slot, null) ?? Object.values(slot.detail.drawn)[0])}`);
}
