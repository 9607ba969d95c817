// Chat: each message that anybody added, and who has it.

views.chat = (holder, part) => {
  const textOf = (slot) => slot.gold ?? supporters(slot).find(([vote]) => vote !== null)[0];
  const head = html("tr", {}, ["", "Message", "From"].map((text) => html("th", {}, text)));
  const rows = part.slots.map((slot, at) => html("tr", { class: classes(slot.tied && "tied") },
    html("td", {}, slot.gold === null ? html("span", { class: "muted" }, "left out") : String(at + 1)),
    html("td", { class: "prose wide" }, isolated(textOf(slot))),
    html("td", { class: "prose who" }, nameList([...slot.votes].filter(([, vote]) => vote !== null).map(([who]) => who)))));
  holder.append(html("div", { class: "scroll" }, html("table", { class: "votes" }, html("thead", {}, head), html("tbody", {}, rows))));
};
