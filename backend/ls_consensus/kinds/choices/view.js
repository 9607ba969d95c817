// Choices: a row for each label, with its votes and who gave them.

views.choices = (holder, part) => {
  // Where several labels may be ticked, each has a slot of its own, in which others vote "nothing".
  const rows = part.slots.flatMap((slot) => (slot.detail.path ? tickedRow(slot) : labelRows(slot)));
  if (!rows.length) {
    holder.append(html("p", { class: "muted" }, "Nobody chose anything."));
    return;
  }
  const head = html("tr", {}, ["Answer", "", "Votes", "Likely", "From"].map((text) => html("th", {}, text)));
  const body = html("tbody", {}, rows.map((row) => voteRow(row, part.people.length)));
  holder.append(html("div", { class: "scroll" }, html("table", { class: "votes" }, html("thead", {}, head), body)));
  const outvoted = rows.some((row) => row.isGold && !row.tied && rows.some((other) => !other.isGold && other.people.length > row.people.length));
  if (rows.some((row) => row.tied)) holder.append(html("p", { class: "note" }, "This is a tie: a rule chose the gold, not the evidence."));
  else if (outvoted && part.chosen === undefined) holder.append(html("p", { class: "note" }, "The gold is not the plain majority: people’s records elsewhere weigh their votes."));
};

function labelRows(slot) {
  const groups = new Map(supporters(slot));
  if (!groups.has(slot.gold)) groups.set(slot.gold, []);
  const chanceOf = (label) => own(slot.detail.probabilities, label);
  const isLevel = (label, people) =>
    people.length === groups.get(slot.gold).length || Math.abs(chanceOf(label) - chanceOf(slot.gold)) < 0.02;
  return [...groups].map(([label, people]) =>
    ({ label, people, chance: chanceOf(label), isGold: label === slot.gold, tied: slot.tied && isLevel(label, people) }))
    .sort((a, b) => b.isGold - a.isGold);
}

function tickedRow(slot) {
  const [label, people] = supporters(slot).find(([vote]) => vote !== null) ?? [slot.gold ?? slot.detail.path.join(" / "), []];
  return { label, people, chance: own(slot.detail.probabilities, label), isGold: slot.gold !== null, tied: slot.tied };
}

function voteRow({ label, people, chance, isGold, tied }, everybody) {
  return html("tr", { class: classes(isGold && "winner", tied && "tied") },
    html("th", { scope: "row" }, token(label)),
    html("td", {}, isGold && html("span", { class: "status done" }, "Gold"), " ", tied && tieBadge()),
    html("td", {}, html("span", { class: "measured" }, meter(people.length / everybody), `${people.length} of ${everybody}`)),
    html("td", {}, chance === undefined ? "–" : `${Math.min(Math.round(chance * 100), 99)}%`),
    html("td", { class: "prose wide who" }, nameList(people)));
}
