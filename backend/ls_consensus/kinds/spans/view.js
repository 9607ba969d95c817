// Spans: the text line by line, with the gold's spans and each person's stacked under it.

const LANE_NAME_WIDTH = 130, MOST_EMPTY_LANES = 8, CONTEXT_LINES = 2;
const DIFFERENCES = { missed: "some missed it", boundary: "edges differ", label: "labels differ" };

views.spans = (holder, part) => {
  const clusters = part.slots.filter((slot) => slot.detail.spans);
  const placed = clusters.filter((slot) => slot.detail.start !== null);
  const labels = clusters.flatMap((slot) => Object.values(slot.detail.spans).flat().map((span) => span.label));
  const hues = labelHues(part.control, labels);
  for (const slot of clusters) slot.sought = isSought(part, slot) || isConfused(part.sought, Object.values(slot.detail.spans));
  if (isShown(part.text)) {
    if (placed.length) {
      const keys = legend(["core", "core", "all who marked it cover this"], ["fuzzy", "edge", "only some do"],
        placed.some((slot) => slot.tied) && ["tied", "span", "a tie"]);
      holder.append(fill(keys, {}, hueLegend(hues)));
    }
    drawPassage(holder, part, placed, hues);
  }
  if (!part.slots.length) {
    holder.append(html("p", { class: "muted" }, "Nobody marked anything."));
    return;
  }
  const differences = (slot) => (slot.detail.differences ?? []).map((kind) => DIFFERENCES[kind]).join(", ");
  const disputedFirst = part.slots.toSorted((a, b) => b.disputed - a.disputed);
  slotTable(holder, disputedFirst, "Span", (slot) =>
    [isolated(slot.detail.relation ? "A relation" : slot.detail.text?.slice(0, 120)), html("div", { class: "muted small" }, differences(slot))]);
};

// Whether one person gave the first label where another gave the second, or for null had fewer spans.
function isConfused(labels, answers) {
  if (!labels) return false;
  const lacking = (spans, others, label) => spans.some((span) => span.label === label
    && !others.some((other) => other.label === label && other.start === span.start && other.end === span.end));
  const apart = (one, other) => one.some((span) => span.label === labels[0] && !other.some(({ start, end }) => start < span.end && span.start < end));
  return answers.some((one) => answers.some((other) => lacking(one, other, labels[0])
    && (labels[1] === null ? other.length < one.length || apart(one, other) : lacking(other, one, labels[1]))));
}

function drawPassage(holder, part, slots, hues) {
  const letters = Array.from(part.text); // offsets count code points
  const dir = directionOf(part.text.slice(0, 500));
  const passage = html("div", { dir });
  holder.append(passage);
  const lines = textLines(letters, passage.clientWidth - namesWidth(LANE_NAME_WIDTH));
  let from = 0;
  const inOrder = slots.toSorted((a, b) => a.detail.start - b.detail.start);
  for (const line of lines) {
    while (from < inOrder.length && inOrder[from].detail.end <= line.start) from++;
    for (let at = from; inOrder[at]?.detail.start < line.end; at++) line.slots.push(inOrder[at]);
  }
  // Of a long stretch that nobody marked, only the ends are shown.
  const isNear = (at) => lines.length < 30 || lines.slice(Math.max(at - CONTEXT_LINES, 0), at + CONTEXT_LINES + 1).some((line) => line.slots.length);
  const kept = lines.map((line, at) => isNear(at) && line).filter((line, at) => line || at === 0 || isNear(at - 1));
  const firstSought = kept.findIndex((line) => line && line.slots.some((slot) => slot.sought));
  appendInBatches(passage, kept, Math.max(40, firstSought + 3), (line) => {
    if (line) drawLine(passage, part, letters, line, hues);
    else passage.append(html("div", { class: "passage" }, html("div", { class: "line-text muted" }, "⋯")));
  });
}

function textLines(letters, width) {
  const lines = [];
  const widths = new Map();
  let start = 0, used = 0, afterSpace = 0;
  const close = (end) => { lines.push({ start, end, slots: [] }); start = end; used = 0; };
  for (let at = 0; at < letters.length; at++) {
    if (!widths.has(letters[at])) widths.set(letters[at], textWidth(letters[at], 16));
    used += widths.get(letters[at]);
    if (letters[at] === " ") afterSpace = at + 1;
    if (letters[at] === "\n") close(at + 1);
    else if (used > width && at > start) {
      close(afterSpace > start ? afterSpace : at);
      at = start - 1;
    }
  }
  if (start < letters.length) close(letters.length);
  return lines;
}

function spansOf(part, slot, who) {
  if (who === null && part.chosen === undefined) return slot.detail.gold;
  return own(slot.detail.spans, who ?? part.chosen) ?? [];
}

function drawLine(passage, part, letters, line, hues) {
  const pieces = linePieces(letters, line);
  const text = html("div", { class: "line-text" }, pieces.map((piece) => piece.node));
  const block = html("div", { class: "passage" }, text);
  passage.append(block);
  if (!line.slots.length) return;
  // Measured in the page, which alone knows how the script is shaped and ordered.
  const origin = text.getBoundingClientRect().left;
  for (const piece of pieces) piece.box = piece.node.getBoundingClientRect();
  const bars = (who) => line.slots.flatMap((slot) => spansOf(part, slot, who).flatMap((span) => {
    const boxes = pieces.filter((piece) => piece.start >= span.start && piece.end <= span.end).map((piece) => piece.box);
    if (!boxes.length) return [];
    return {
      left: Math.min(...boxes.map((box) => box.left)) - origin,
      right: Math.max(...boxes.map((box) => box.right)) - origin,
      label: span.label,
      title: `${span.label}: ${span.text}`,
      style: classes(hues.get(span.label), who === null && slot.tied && "tied"),
    };
  }));
  const marked = part.people.map((who) => [who, bars(who)]);
  const shown = marked.filter(([, theirs]) => theirs.length || marked.length <= MOST_EMPTY_LANES);
  fill(block, {}, [laneRows("Gold", bars(null), "px", true), shown.map(([who, theirs]) => laneRows(nameOf(who), theirs, "px"))]);
}

// The line cut wherever anybody's span begins or ends.
function linePieces(letters, line) {
  const ends = line.slots.flatMap((slot) => Object.values(slot.detail.spans).flat().flatMap((span) => [span.start, span.end]));
  const inside = ends.filter((at) => at > line.start && at < line.end);
  const cuts = [...new Set([line.start, ...inside, line.end])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, at) => {
    const start = cuts[at];
    const slot = line.slots.find(({ detail }) => detail.start <= start && end <= detail.end);
    const core = slot?.detail.core;
    const style = slot && classes(core && core[0] <= start && end <= core[1] ? "core" : "fuzzy", slot.sought && "sought");
    return { start, end, node: html("span", { class: style }, letters.slice(start, end).join("").replace(/[\r\n\t]/g, " ")) };
  });
}
