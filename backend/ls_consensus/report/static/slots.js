// Pieces that the views of several kinds share.

// Who gave each value in a slot, the most given first.
function supporters(slot) {
  const groups = new Map();
  for (const [who, vote] of slot.votes) groups.set(vote, [...(groups.get(vote) ?? []), who]);
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

// Whether a slot has the two votes that the reader came for.
const isSought = (part, slot) => Boolean(part.sought?.every((vote) => [...slot.votes.values()].includes(vote)));

const nameList = (people) => joined(people.map(nameOf).sort(byText).map(isolated));

// For spans and regions: each one that anybody marked, with its votes.
function slotTable(holder, slots, heading, describe, attributesOf = () => ({})) {
  const body = html("tbody");
  const head = html("tr", {}, [heading, "Gold", "Sure", "Votes"].map((text) => html("th", {}, text)));
  const scroll = html("div", { class: "scroll" }, html("table", { class: "slots" }, html("thead", {}, head), body));
  holder.append(scroll);
  appendInBatches(body, slots.toSorted((a, b) => Boolean(b.sought) - Boolean(a.sought)), 15, (slot) => {
    const votes = supporters(slot).map(([vote, people]) =>
      html("div", {}, token(vote), ` ×${people.length} `, slot.disputed && html("small", {}, nameList(people))));
    body.append(html("tr", { class: slot.sought && "sought", ...attributesOf(slot) },
      html("td", { class: "prose" }, describe(slot)),
      html("td", {}, slot.gold === null ? html("span", { class: "muted" }, "left out") : token(slot.gold), " ", slot.tied && tieBadge()),
      html("td", {}, html("span", { class: "measured" }, meter(slot.percent / 100), `${slot.percent}%`)),
      html("td", { class: "prose" }, votes)));
  }, scroll);
}

// A label keeps its colour from task to task where the config lists it.
function labelHues(control, given) {
  const used = [...new Set(given)].filter(isShown).sort();
  const order = control.labels.length > HUES ? used : [...new Set([...control.labels, ...used])];
  return new Map(used.map((label) => [label, hue(order.indexOf(label))]));
}

const hueLegend = (hues) =>
  [...hues].map(([label, style]) => html("span", {}, html("span", { class: `swatch ${style}` }), isolated(label)));

// A person's bars in as few lanes as keep them apart. Each bar has `left` and `right`.
function lanesOf(bars) {
  const lanes = [[]];
  for (const bar of bars.toSorted((a, b) => a.left - b.left)) {
    const lane = lanes.find((others) => !others.length || others.at(-1).right <= bar.left + 1e-6);
    if (lane) lane.push(bar);
    else lanes.push([bar]);
  }
  return lanes;
}

function laneRows(name, bars, unit, isGold) {
  return lanesOf(bars).map((lane, at) => [
    html("div", { class: classes("who", isGold && "gold"), title: name }, at === 0 && isolated(name)),
    html("div", { class: "lane" }, lane.map(({ left, right, label, style, title }) =>
      html("span", { class: classes("mark-bar", style, isGold && "gold"), title, style: { left: left + unit, width: right - left + unit } }, isolated(label)))),
  ]);
}
