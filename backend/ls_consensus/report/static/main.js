// Routes, keys and the theme.

const enhanced = new Set();

async function route(event) {
  const [, name, id, search] = location.hash.match(/^#\/(\w+)(?:\/([^?]*))?(?:\?(.*))?$/) ?? [];
  const query = new URLSearchParams(search);
  const pages = findAll("[data-page]");
  const page = pages.find((candidate) => candidate.dataset.page === name) ?? pages[0];
  const cameFromTask = !find("[data-page=task]").hidden;
  if (!enhanced.has(page)) findAll("table[data-sortable], table[data-rows]", page).forEach(enhanceTable);
  enhanced.add(page);
  for (const other of pages) other.hidden = other !== page;
  markCurrent(findAll(".masthead nav a"), (link) => link.hash === `#/${name === "task" ? "tasks" : page.dataset.page}`);
  showControl(page, Number(query.get("control")));
  if (name === "tasks") showTaskList(query);
  if (name === "task") await showTask(decoded(id ?? ""));
  if (live && name === "download") await showDownload();
  if (live && name === "review") return showReview(query);
  if (!event || page.hidden) return;
  scrollTo(0, 0);
  const left = name === "tasks" && cameFromTask && taskLinks().find((link) => link.hash === taskHref(listing.opened));
  if (left) left.focus();
  else find("h1", page).focus({ preventScroll: true });
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function markCurrent(links, isCurrent) {
  links.forEach((link, at) => { link.ariaCurrent = isCurrent(link, at) ? "page" : null; });
}

function showControl(page, wanted) {
  const blocks = findAll("[data-control]", page);
  const shown = blocks[wanted] ? wanted : 0;
  blocks.forEach((block, at) => { block.hidden = at !== shown; });
  markCurrent(findAll(".switcher a", page), (_, at) => at === shown);
}

const taskLinks = () => findAll("#task-table tbody th a");

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input[type=search], select")) return;
  const page = find("[data-page]:not([hidden])").dataset.page;
  const step = { j: 1, k: -1 }[event.key];
  if (event.key === "/") {
    event.preventDefault();
    if (page !== "tasks") history.pushState(null, "", listHref());
    route().then(() => find("#search").focus());
  } else if (page === "task" && event.key === "Escape") {
    location.hash = listHref();
  } else if (page === "task" && step) {
    const to = neighbour(listing.opened, step);
    if (to !== undefined) location.hash = taskHref(to);
  } else if (page === "tasks" && step) {
    const links = taskLinks();
    links[Math.max(links.indexOf(document.activeElement) + step, 0)]?.focus();
  }
}

function prepareTheme() {
  const root = document.documentElement;
  // Storage may be denied to a file, and the choice then lasts until a reload.
  const stored = (use) => { try { return use(localStorage); } catch { return null; } };
  root.dataset.theme = stored((storage) => storage.getItem("consensus-theme")) ?? "";
  find("#theme").addEventListener("click", () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
    stored((storage) => storage.setItem("consensus-theme", root.dataset.theme));
  });
}

prepareTheme();
prepareTaskList();
addEventListener("hashchange", route);
addEventListener("keydown", onKey);
await route();
document.documentElement.dataset.ready = "";
