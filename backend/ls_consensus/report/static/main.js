// Routes, keys and the theme.

const enhanced = new Set();

async function route(event) {
  const [, name, id, search] = location.hash.match(/^#\/(\w+)(?:\/([^?]*))?(?:\?(.*))?$/) ?? [];
  const query = new URLSearchParams(search);
  const pages = findAll("[data-page]");
  const page = pages.find((candidate) => candidate.dataset.page === name) ?? pages[0];
  const [address, place] = [location.hash, history.state];
  if (!enhanced.has(page)) {
    findAll("table", page).forEach(nameCells);
    findAll("table[data-sortable], table[data-rows]", page).forEach(enhanceTable);
  }
  enhanced.add(page);
  for (const other of pages) other.hidden = other !== page;
  markCurrent(findAll(".masthead nav a"), (link) => link.hash === `#/${name === "task" ? "tasks" : page.dataset.page}`);
  showControl(page, Number(query.get("control")));
  if (name === "tasks") showTaskList(query);
  if (name === "task") await showTask(decoded(id ?? ""), query);
  if (live && name === "download") await showDownload();
  if (live && name === "review") return showReview(query);
  if (location.hash !== address) return;
  const row = name === "tasks" && taskLinks().find((link) => link.dataset.task === query.get("at"));
  if (row) {
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "center" });
  } else if (place && name !== "task") {
    findAll("a", page).find((link) => link.hash === place.link)?.focus({ preventScroll: true });
    scrollTo(0, place.scroll);
  } else if (event || name === "task") {
    scrollTo(0, 0);
    find("h1", page).focus({ preventScroll: true });
    find("[data-kind] .sought", page)?.scrollIntoView({ block: "center" });
  }
}

// So that Back returns to the link that was followed.
function rememberPlace({ target }) {
  const link = target.closest("main a[href^='#']");
  if (link) history.replaceState({ link: link.hash, scroll: scrollY }, "");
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
    if (page !== "tasks") history.pushState(null, "", listHref({ at: "" }));
    route().then(() => find("#search").focus());
  } else if (page === "task" && event.key === "Escape") {
    location.hash = placeHref(listing.opened);
  } else if (page === "task" && step) {
    const to = neighbour(listing.opened, step);
    if (to !== undefined) location.hash = taskHref(to);
  } else if (page === "tasks" && step) {
    const links = taskLinks();
    const at = links.indexOf(document.activeElement);
    const link = links[at < 0 ? 0 : at + step];
    const beyond = !link && at >= 0 ? neighbour(positions.get(links[at].dataset.task), step) : undefined;
    if (beyond === undefined) link?.focus();
    else location.replace(placeHref(beyond));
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
addEventListener("click", rememberPlace, true);
addEventListener("keydown", onKey);
if (live) await followUpdates();
await route();
document.documentElement.dataset.ready = "";
