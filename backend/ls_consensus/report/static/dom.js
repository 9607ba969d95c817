// Building blocks. Users' text only ever becomes text nodes and attribute values, never markup.

const find = (selector, root = document) => root.querySelector(selector);
const findAll = (selector, root = document) => [...root.querySelectorAll(selector)];
const isShown = (value) => value !== null && value !== undefined && value !== false;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value); // the page's policy forbids the attribute
    else if (isShown(value)) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (isShown(child)) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function refill(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

const classes = (...names) => names.filter(Boolean).join(" ");
const thousands = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${thousands(n)} ${noun}${n === 1 ? "" : "s"}`;
const figure = (value) => (value === null ? "–" : (value < 1 ? Math.min(value, 0.99) : value).toFixed(2));
const joined = (nodes, between = ", ") => nodes.flatMap((node, index) => (index ? [between, node] : [node]));
const isolated = (text) => html("bdi", {}, text);
// Our messages are written for the terminal too, with commands in backticks.
const withCode = (message) => message.split(/`([^`]+)`/).map((text, at) => (at % 2 ? html("code", {}, text) : text));
const tieBadge = () => html("span", { class: "tie", title: "A rule, not the evidence, broke this tie" }, "tie");
const HUES = 16;
const hue = (index) => `hue-${index % HUES}`;
// The width that the styles give a column of names, with its gap.
const namesWidth = (wide) => (matchMedia("(max-width: 640px)").matches ? 90 : wide);

function token(value) {
  if (value === null) return html("span", { class: "token nothing" }, "nothing");
  return html("bdi", { class: "token" }, value);
}

function meter(share) {
  const bar = svg("rect", { width: `${Math.max(0, Math.min(share, 1)) * 100}%`, height: "100%", rx: 3 });
  return svg("svg", { class: "meter", "aria-hidden": true }, bar);
}

function legend(...entries) {
  const keys = entries.filter(Boolean).map(([style, sample, meaning]) =>
    html("span", {}, html("span", { class: `key ${style}` }, sample), " ", meaning));
  return html("p", { class: "legend" }, keys);
}

// By the first letter, as dir="auto" decides it.
function directionOf(text) {
  const first = text.match(/\p{L}/u)?.[0] ?? "";
  return /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u.test(first) ? "rtl" : "ltr";
}

const ruler = document.createElement("canvas").getContext("2d");
const fontFamily = getComputedStyle(document.body).fontFamily;

function textWidth(text, size, weight = 400) {
  const font = `${weight} ${size}px ${fontFamily}`;
  if (ruler.wanted !== font) ruler.font = ruler.wanted = font;
  return ruler.measureText(text).width;
}

// Appends the entries a batch at a time, so that a very long task opens at once.
function appendInBatches(parent, entries, size, draw, after = parent) {
  let shown = 0;
  const more = html("button", { class: "table-tool", onclick: () => show() });
  function show() {
    more.remove();
    for (const entry of entries.slice(shown, (shown += size))) draw(entry, parent);
    if (shown < entries.length) after.append(refill(more, `Show more (${thousands(entries.length - shown)} to go)`));
  }
  show();
}
