// A task's disputes, worst first: where each lies, the gold there, and who gave which reading.

const DISPUTE_TOPICS = { omission: "left out by some", speaker: "speaker", line_break: "line break", markup: "markup", wording: "wording", set_aside: "an answer unlike the others",
  missed: "missed by some", boundary: "edges", label: "label", relation: "relation" };

function disputesCard(task) {
  const regions = new Map(task.parts.map((part) => [part.regionId, part.region]));
  const body = html("tbody");
  const head = html("tr", {}, ["Where", "Sure", "Readings"].map((text) => html("th", {}, text)));
  const scroll = html("div", { class: "scroll" }, html("table", { class: "task-disputes" }, html("thead", {}, head), body));
  const rest = task.disputeCount - task.disputes.length;
  const holder = card(["Disputes", html("span", { class: "aside" }, `${thousands(task.disputeCount)}, worst first`)], scroll,
    rest > 0 && html("p", { class: "note" }, `Not listed: ${counted(rest, "lesser dispute")}, marked below.`));
  appendInBatches(body, task.disputes, task.disputes.length > 50 ? 20 : 5, (dispute) => {
    const percent = Math.floor(dispute.probability * 100 + 1e-6);
    body.append(html("tr", {},
      html("td", { class: "prose" }, placeOf(dispute, dispute.region && regions.get(dispute.region))),
      html("td", {}, html("span", { class: "measured" }, meter(percent / 100), `${percent}%`)),
      html("td", { class: "prose" }, readingsOf(dispute))));
  }, scroll);
  return holder;
}

// The gold's reading first, even where it is nobody's own, as with a mean.
function readingsOf({ gold, alternatives }) {
  const chosen = alternatives.find(({ value }) => value === gold) ?? { value: gold, sources: [] };
  const reading = ({ value, sources }, at) => html("div", {},
    token(value), " ", at === 0 && [html("span", { class: "status done" }, "Gold"), " "], html("small", {}, nameList(sources)));
  const rows = [chosen, ...alternatives.filter((other) => other !== chosen)].map(reading);
  return [rows, rows.length === 1 && html("small", {}, "They differ on its extent.")];
}

// The copy of a repeated control, or the image of a list.
const repeatName = (control, { from_name: name, item_index: item }) => `${name ?? control}${isShown(item) ? `, item ${item + 1}` : ""}`;

function placeOf({ control, about, time, end_time: endTime, box, start, end, text, before, after, overruled, ...repeat }, region) {
  const name = repeatName(control, repeat);
  const range = (from, to, show) => (isShown(to) && to !== from ? `${show(from)}–${show(to)}` : show(from));
  const context = (words) => words && html("span", { class: "muted" }, words);
  const quoted = (text || before || after) && [context(before), " ", text ? html("b", {}, text) : "▢", " ", context(after)];
  const facts = [
    (index.controls.length > 1 || name !== control) && name,
    region,
    own(DISPUTE_TOPICS, about),
    overruled && "a model overruled people",
    box && !region && `${Math.round(box[0])}% from the left, ${Math.round(box[1])}% from the top`,
    !isShown(time) && !quoted && isShown(start) && `at ${range(start, end, (at) => at.toLocaleString("en"))}`,
  ].filter(Boolean);
  if (!facts.length && !quoted && !isShown(time)) facts.push(control);
  return [
    isShown(time) && [html("b", {}, range(time, endTime, clock)), " "],
    quoted ? isolated(quoted) : null,
    facts.length > 0 && html("div", { class: "muted small" }, joined(facts.map(isolated), " · ")),
  ];
}

function clock(seconds) {
  const whole = Math.floor(seconds), two = (n) => String(n).padStart(2, "0");
  const minutes = whole < 3600 ? Math.floor(whole / 60) : `${Math.floor(whole / 3600)}:${two(Math.floor(whole / 60) % 60)}`;
  const tenths = Math.floor((seconds - whole) * 10 + 1e-6);
  return `${minutes}:${two(whole % 60)}${tenths ? `.${tenths}` : ""}`;
}
