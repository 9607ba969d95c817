// Rankings: a row for each item in the gold's order, with the place that each person gave it.

views.ranking = (holder, part) => {
  const head = html("tr", {}, ["Item", "Gold", ...part.people.map(nameOf)].map((text) => html("th", {}, isolated(text))));
  const cell = (place, gold) => html("td", {}, place === gold ? html("span", { class: "muted" }, place) : token(place));
  const rows = part.ranks.map(([title, gold, places]) => html("tr", {},
    html("th", { scope: "row", class: "prose" }, isolated(title)),
    html("td", {}, html("b", {}, isolated(gold))),
    places.map((place) => cell(place, gold))));
  holder.append(html("div", { class: "scroll" }, html("table", { class: "votes" }, html("thead", {}, head), html("tbody", {}, rows))));
  if (part.slots.some((slot) => slot.tied)) holder.append(html("p", { class: "note" }, "Part of this is a tie: a rule chose the gold there, not the evidence."));
};
