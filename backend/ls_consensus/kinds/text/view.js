// Transcripts: the gold as text, then a grid with a column for each word and a row for each person.

const DOUBTFUL_BELOW = 70;
const NAME_WIDTH = 154, CELL_PADDING = 15, WIDEST_CELL = 520, MOST_QUIET_LINES = 25;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}\u3000-\u303f\uff00-\uff65ー]/u;

views.text = (holder, part) => {
  const dir = directionOf(part.slots.slice(0, 20).map((slot) => slot.gold ?? "").join(""));
  if (part.slots[0]?.detail.about === "wording") return fill(holder, {}, wholeAnswers(part.slots[0], dir));
  for (const slot of part.slots) slot.sought = slot.disputed && isSought(part, slot);
  const aside = part.slots.filter((slot) => slot.detail.set_aside);
  const slots = part.slots.filter((slot) => !slot.detail.set_aside && (!slot.detail.about || slot.disputed));
  const setAside = new Set(aside.flatMap((slot) => slot.detail.set_aside));
  const people = part.people.filter((who) => !setAside.has(who));
  const grid = html("div", { class: "scroll", dir });
  // A tie between whole answers puts every word in doubt. A reviewer may choose one that was set aside.
  if (aside.some((slot) => slot.tied)) for (const slot of slots) slot.tied = true;
  fill(holder, {}, [goldText(part.slots, dir), grid]);
  let lines = wordLines(slots, people, grid.clientWidth);
  if (lines.length > MOST_QUIET_LINES) {
    const all = lines.length;
    lines = lines.filter((line) => line.some((slot) => slot.disputed));
    if (lines.length < all) grid.before(html("p", { class: "note" }, `The grid leaves out ${counted(all - lines.length, "line")} on which nobody differs.`));
  }
  appendInBatches(grid, lines, Math.max(25, lines.findIndex((line) => line.some((slot) => slot.sought)) + 1), (line) => grid.append(wordTable(line, people)));
  for (const slot of aside) if (slot.detail.set_aside.some((who) => slot.votes.has(who))) holder.append(setAsideNote(slot));
  holder.append(legend(
    ["doubtful", "word", `doubtful: under ${DOUBTFUL_BELOW}% sure`],
    slots.some((slot) => slot.tied) && ["tied", "word", "a tie"],
    ["differs", "word", "differs from the gold"],
    ["differs", "–", "left out"],
    slots.some((slot) => people.some((who) => !slot.votes.has(who))) && ["", "[?]", "could not read it"]));
};

const goldStyle = (slot) => (slot.tied ? "tied" : slot.percent < DOUBTFUL_BELOW && "doubtful");
const typedBy = (slot, who) => (slot.votes.has(who) ? own(slot.detail.typed, who) ?? slot.votes.get(who) : "[?]");

function goldText(slots, dir) {
  const words = withMarks(slots.filter((slot) => slot.gold !== null));
  if (!words.length) return html("p", { class: "muted" }, "The gold is empty.");
  const pieces = words.map((slot, at) => {
    const touches = at === 0 || (UNSPACED.test(slot.gold[0]) && UNSPACED.test(words[at - 1].gold.at(-1)));
    const word = goldStyle(slot) ? html("span", { class: goldStyle(slot), title: `${slot.percent}% sure` }, slot.gold) : slot.gold;
    return [at > 0 && slot.detail.break ? "\n" : touches ? "" : " ", word];
  });
  return html("p", { class: "gold-text", dir, tabindex: words.length > 100 && 0 }, pieces);
}

// Tags go round their words, and a word's line break comes before its speaker or its time.
function withMarks(slots) {
  const shown = [], open = [];
  let leading = [];
  for (const slot of slots) {
    const { about, text, closer, words } = slot.detail;
    if (about === "markup") open.push({ text, closer, left: words, opens: true });
    else if (about === "speaker" || about === "timestamp") leading.push({ ...slot, gold: text });
    else if (!about) {
      let gold = slot.gold;
      for (const tag of open.toReversed()) {
        gold = (tag.opens ? tag.text : "") + gold + (--tag.left ? "" : tag.closer);
        tag.opens = false;
      }
      open.splice(0, open.length, ...open.filter((tag) => tag.left));
      shown.push(...[...leading, { ...slot, gold }].map((one, at) => ({ ...one, detail: { break: !at && slot.detail.break } })));
      leading = [];
    }
  }
  return [...shown, ...leading];
}

function wholeAnswers(slot, dir) {
  const row = ([who, text]) => html("div", { dir }, html("b", {}, isolated(nameOf(who))), ": ", isolated(text ?? "–"));
  return [
    html("p", { class: "gold-text", dir }, slot.gold ?? ""),
    html("p", { class: "note" }, "The gold is one whole answer: these are not merged word by word."),
    [...slot.votes].map(row),
  ];
}

// The slots cut into lines that fit the page, like music into staves.
function wordLines(slots, people, width) {
  const lines = [];
  let room = 0;
  for (const slot of slots) {
    const texts = new Set([slot.gold, slot.disputed && "99%", ...people.map((who) => typedBy(slot, who))]);
    const needed = Math.min(Math.max(...[...texts].map((text) => textWidth(text || "–", 14, 700))), WIDEST_CELL) + CELL_PADDING;
    if (needed > room || slot.detail.break || !lines.length) {
      lines.push([]);
      room = width - namesWidth(NAME_WIDTH);
    }
    lines.at(-1).push(slot);
    room -= needed;
  }
  return lines;
}

function wordTable(slots, people) {
  const row = (style, name, cell) => html("tr", { class: style }, html("th", { scope: "row", title: name }, isolated(name)), slots.map(cell));
  const word = (text, style) => html("td", { class: style, title: text?.length > 40 && text }, isolated(text ?? "–"));
  const differs = (slot, who) => slot.disputed && slot.votes.has(who) && slot.votes.get(who) !== slot.gold;
  const sureness = (slot) => html("td", {}, slot.tied ? "tie" : slot.disputed && `${slot.percent}%`);
  return html("table", { class: "words" },
    row("gold", "Gold", (slot) => word(slot.gold, classes(goldStyle(slot), slot.sought && "sought"))),
    slots.some((slot) => slot.disputed) && row("chance", "Sure", sureness),
    people.map((who) => row(null, nameOf(who), (slot) => word(typedBy(slot, who) ?? (differs(slot, who) ? null : ""), differs(slot, who) && "differs"))));
}

function setAsideNote(slot) {
  const people = slot.detail.set_aside.filter((who) => slot.votes.has(who));
  const rows = people.map((who) => html("div", {}, isolated(nameOf(who)), ": ", token(slot.votes.get(who)?.slice(0, 2000) ?? null)));
  return html("div", { class: "note" }, html("b", {}, "Set aside as unlike the other answers "), slot.tied && tieBadge(), rows);
}
