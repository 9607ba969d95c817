// Numbers, ratings and dates: a dot for each answer on one axis, and a line for the gold.

const DOT = 13, MOST_STACKED = 12;

views.numbers = (holder, part) => {
  for (const slot of part.slots.filter(({ detail }) => detail.values)) holder.append(dotPlot(part, slot));
  const rows = part.slots.flatMap((slot) => labelRows(slot).map((row) => ({ ...row, value: own(slot.detail.values, row.people[0]) ?? slot.detail.gold })));
  const head = html("tr", {}, ["Answer", "", "From"].map((text) => html("th", {}, text)));
  const body = rows.sort((a, b) => a.value - b.value).map(({ label, people, isGold, tied }) => html("tr", { class: isGold && tied && "tied" },
    html("th", { scope: "row" }, token(label)),
    html("td", {}, isGold && [html("span", { class: "status done" }, "Gold"), " ", tied && tieBadge()]),
    html("td", { class: "prose wide who" }, nameList(people))));
  holder.append(html("div", { class: "scroll" }, html("table", { class: "votes" }, html("thead", {}, head), html("tbody", {}, body))));
};

function dotPlot(part, slot) {
  const { values, range } = slot.detail;
  const gold = part.chosen === undefined ? slot.detail.gold : values[part.chosen];
  const all = [gold, ...Object.values(values), ...(range ?? []).filter(isShown)];
  const [low, high] = [Math.min(...all), Math.max(...all)];
  const place = (value) => (high > low ? (100 * (value - low)) / (high - low) : 50);
  const stacks = Map.groupBy(slot.votes.keys(), (who) => Math.round(place(values[who])));
  const floor = 30 + DOT * Math.min(Math.max(1, ...[...stacks.values()].map((people) => people.length)), MOST_STACKED);
  const dots = [...stacks.values()].flatMap((people) => people.map((who, at) =>
    svg("circle", { cx: `${place(values[who])}%`, cy: floor - 8 - (at * DOT * Math.min(1, MOST_STACKED / people.length)), r: 6 },
      svg("title", {}, `${nameOf(who)}: ${slot.votes.get(who)}`))));
  const textOf = (value) => slot.votes.get([...slot.votes.keys()].find((who) => values[who] === value)) ?? thousands(value);
  const anchor = (value) => (place(value) < 10 ? "start" : place(value) > 90 ? "end" : "middle");
  const label = (value, y, text, style) => svg("text", { class: style, x: `${place(value)}%`, y, "text-anchor": anchor(value) }, text);
  return svg("svg", { class: "dots", height: floor + 22, role: "img", "aria-label": `Answers from ${textOf(low)} to ${textOf(high)}` },
    svg("line", { class: "axis", x2: "100%", y1: floor, y2: floor }),
    svg("line", { class: "gold", x1: `${place(gold)}%`, x2: `${place(gold)}%`, y1: 20, y2: floor + 4, "stroke-dasharray": slot.tied && "4 3" }),
    dots,
    label(gold, 13, `Gold ${slot.gold}${slot.tied ? " (a tie)" : ""}`, "gold"),
    high > low && [low, high].map((end) => label(end, floor + 18, textOf(end))));
}
