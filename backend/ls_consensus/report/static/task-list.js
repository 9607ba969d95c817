// The task list. Its whole state is in the address, so that any view of it can be linked to.

const PAGE_SIZE = 50;
const STATUS = { done: "Done", more: "Needs more", review: "Review" };
const SHOWN = {
  none: (at) => columns.decision[at] === null,
  tied: (at) => columns.tied[at],
  disputed: (at) => columns.agreement[at] !== null && columns.agreement[at] < 1,
  reviewed: (at) => columns.source[at] !== "votes",
};
const NONE_SHOWN = {
  review: "No task needs review.",
  more: "No task needs more annotators.",
  done: "No task is done yet.",
  disputed: "No task has answers that differ.",
  tied: "No task has a tie.",
  reviewed: "No reviewer has decided a task yet.",
  none: "Every task has been annotated.",
};

// What the address selects: the list shows it, and a task page steps through it.
const listing = { query: new URLSearchParams(), found: columns.id.map((_, position) => position), opened: null };
let searchable = null;

const folded = (text) => text.toLowerCase().normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
const searchText = (at) => folded(`#${columns.id[at]} ${columns.content[at]} ${columns.gold[at]} ${columns.dissent[at]}`);
const taskHref = (position) => `#/task/${encodeURIComponent(columns.id[position])}?${listQuery({ page: "", at: "" })}`.replace(/\?$/, "");
const listHref = (changes) => `#/tasks?${listQuery(changes)}`.replace(/\?$/, "");

// The list, on the page that has this task and with the focus on it.
function placeHref(position) {
  const page = Math.floor(listing.found.indexOf(position) / PAGE_SIZE) + 1;
  return listHref({ page: page > 1 && page, at: page && columns.id[position] });
}

const selectTasks = (query) => Object.assign(listing, { query, found: matchingTasks(query) });

function statusOf(position) {
  const decision = columns.decision[position];
  const text = columns.source[position] === "votes" ? (STATUS[decision] ?? "Not annotated") : "Reviewed";
  return [html("span", { class: classes("status", decision) }, text), " ", columns.tied[position] && tieBadge()];
}

function matchingTasks(query) {
  const topic = own(index.topics, query.get("topic"));
  let position = 0;
  let found = topic ? topic.gaps.map((gap) => (position += gap)) : columns.id.map((_, at) => at);
  found = found.filter((at) => !deleted.has(at));
  const show = query.get("show");
  if (show) found = found.filter(own(SHOWN, show) ?? ((at) => columns.decision[at] === show));
  for (const who of query.getAll("by")) found = found.filter((at) => columns.people[at].includes(who));
  const sort = query.get("sort");
  if (sort === "id") found.sort((a, b) => byText(columns.id[a], columns.id[b]));
  if (sort === "confidence" || sort === "agreement") {
    found.sort((a, b) => (columns[sort][a] ?? 2) - (columns[sort][b] ?? 2));
  }
  return searched(found, (query.get("q") ?? "").trim());
}

function searched(found, text) {
  if (!text) return found;
  searchable ??= columns.id.map((_, at) => searchText(at));
  const words = folded(text).split(/\s+/);
  const named = positions.get(text.replace(/^#/, ""));
  return found.filter((at) => words.every((word) => searchable[at].includes(word)))
    .sort((a, b) => (b === named) - (a === named));
}

function listQuery(changes = {}) {
  const query = new URLSearchParams(listing.query);
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  return query;
}

function changeList(changes) {
  history.replaceState(null, "", listHref({ page: "", at: "", ...changes }));
  showTaskList(new URLSearchParams(location.hash.split("?")[1]));
}

function showTaskList(query) {
  selectTasks(query);
  const pages = Math.max(Math.ceil(listing.found.length / PAGE_SIZE), 1);
  const page = Math.max(Math.min(parseInt(query.get("page"), 10) || 1, pages), 1);
  const rows = listing.found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(taskRow);
  refill(find("#task-table tbody"), rows.length ? rows : html("tr", {}, html("td", { colspan: 7, class: "empty" }, whyEmpty(query))));
  nameCells(find("#task-table"));
  find("#found").textContent = `${thousands(listing.found.length)} of ${counted(columns.id.length - deleted.size, "task")}`;
  refill(find("#filters"), filterChips(query));
  const step = (to, text) => to >= 1 && to <= pages && html("a", { class: "button", href: listHref({ page: to, at: "" }) }, text);
  refill(find("#pager"), pages > 1 && [step(page - 1, "‹ Previous"), `Page ${page} of ${thousands(pages)}`, step(page + 1, "Next ›")]);
  for (const name of ["show", "by", "sort"]) find(`#${name}`).value = query.get(name) ?? "";
  if (document.activeElement !== find("#search")) find("#search").value = query.get("q") ?? "";
}

function whyEmpty(query) {
  if (!columns.id.length) return "The project has no tasks yet.";
  const narrowed = ["q", "by", "topic"].some((name) => query.get(name));
  return (!narrowed && own(NONE_SHOWN, query.get("show"))) || "No task matches this search and these filters.";
}

function filterChips(query) {
  const topic = own(index.topics, query.get("topic"));
  const people = query.getAll("by");
  const chip = (text, name) =>
    html("a", { class: "chip", href: listHref({ [name]: "", page: "", at: "" }), title: "Remove this filter" }, text, " ×");
  return [
    topic && chip(isolated(topic.title), "topic"),
    people.length > 1 && chip(joined(people.map((who) => isolated(nameOf(who))), " and "), "by"),
  ];
}

function taskRow(at) {
  const link = studioLink(columns.id[at]);
  const measured = (value) => html("td", {}, html("span", { class: "measured" }, figure(value), value !== null && meter(value)));
  const line = (text, style) => text !== "" && html("div", { dir: "auto", class: style }, text.slice(0, 300));
  const keepPlace = () => history.replaceState(null, "", placeHref(at));
  const onclick = (event) => {
    keepPlace();
    if (!event.target.closest("a") && getSelection().isCollapsed) location.hash = taskHref(at);
  };
  return html("tr", { onclick },
    html("th", { scope: "row" }, html("a", { href: taskHref(at), "data-task": columns.id[at], onfocus: keepPlace }, isolated(`#${columns.id[at]}`))),
    html("td", {}, statusOf(at)),
    html("td", { class: "preview" }, line(columns.gold[at]), line(columns.content[at], "muted small")),
    measured(columns.confidence[at]),
    measured(columns.agreement[at]),
    html("td", { class: "number" }, columns.people[at].length, columns.wanted[at] > 0 && html("small", { title: "More to ask" }, ` +${columns.wanted[at]}`)),
    html("td", {}, link && html("a", { href: link, target: "_blank", rel: "noreferrer", title: "Open in Label Studio", "aria-label": "Open in Label Studio" }, "Open ↗")));
}

function prepareTaskList() {
  const people = [...names].sort((a, b) => byText(a[1], b[1]));
  fill(find("#by"), {}, people.map(([who, name]) => html("option", { value: who }, name)));
  find("#search").addEventListener("input", (event) => changeList({ q: event.target.value }));
  for (const name of ["show", "by", "sort"]) {
    find(`#${name}`).addEventListener("change", (event) => changeList({ [name]: event.target.value }));
  }
}
