// Tasks that changed after a live page was built. Each keeps its place in the list, and new ones go last.

const UPDATE_MILLISECONDS = 1000;
const updated = new Set();
let updatedUntil = live.built;

async function followUpdates() {
  try {
    const { tasks, until } = document.hidden ? { tasks: [] } : await ask(`${live.project}/updates?since=${updatedUntil}`);
    if (tasks.length) {
      updatedUntil = until;
      tasks.forEach(applyUpdate);
      showUpdates(tasks);
    }
  } catch {
    // health.js says when the service is down.
  }
  setTimeout(followUpdates, UPDATE_MILLISECONDS);
}

function applyUpdate({ id, row, names: people }) {
  if (!row && !positions.has(id)) return;
  if (!positions.has(id)) positions.set(id, columns.id.length);
  const at = positions.get(id);
  updated.add(id);
  taskPages.delete(Number(id));
  if (!row) return deleted.add(at);
  for (const [name, value] of Object.entries(row)) columns[name][at] = value;
  for (const [who, name] of people) {
    if (!names.has(who)) find("#by").append(html("option", { value: who }, name));
    names.set(who, name);
  }
  if (searchable) searchable[at] = searchText(at);
}

function showUpdates(tasks) {
  const textContent = `The list, the task pages and the review have newer answers than the figures for ${counted(updated.size, "task")}.`;
  Object.assign(find("#changed"), { hidden: !updated.size, textContent });
  if (!("ready" in document.documentElement.dataset)) return;
  const page = find("[data-page]:not([hidden])");
  if (page.dataset.page === "tasks") {
    const focused = document.activeElement.dataset.task;
    showTaskList(listing.query);
    taskLinks().find((link) => link.dataset.task === focused)?.focus({ preventScroll: true });
  }
  // Drawing it again unasked would stop its audio and lose the reader's place.
  if (page.dataset.page === "task" && tasks.some(({ id }) => id === columns.id[listing.opened]) && !find("#task-changed")) {
    const button = html("button", { onclick: () => route() }, "Show it as it is now");
    find(".task-head", page)?.after(html("p", { id: "task-changed", class: "note" }, "This task has changed. ", button));
  }
}
