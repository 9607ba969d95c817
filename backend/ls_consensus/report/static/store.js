// The report's data: an index of the tasks, and each task's page from this file or from the service.

async function unpack(script) {
  const binary = atob(script.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const live = find("#index").dataset.tasks ? find("#index").dataset : null;
const index = await unpack(find("#index"));
const columns = index.columns;
const names = new Map(index.names);
const positions = new Map(columns.id.map((id, position) => [id, position]));
const unpacked = new Map();
const deleted = new Set(); // positions, on a live page

const nameOf = (who) => names.get(who) ?? who;
const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);
const studioLink = (id) => index.taskLink && index.taskLink + encodeURIComponent(id);

// Null if the file had no room for this task's page.
async function loadTask(position) {
  if (live) return askForTask(columns.id[position]);
  const chunk = findAll("script[data-first]").findLast((script) => script.dataset.first <= position);
  if (!chunk) return null;
  if (!unpacked.has(chunk)) unpacked.set(chunk, unpack(chunk));
  return (await unpacked.get(chunk))[position - chunk.dataset.first] ?? null;
}

async function askForTask(id) {
  const task = await ask(`${live.tasks}${encodeURIComponent(id)}`);
  for (const part of task.parts) {
    part.control = index.controls.findIndex(({ name }) => name === task.controls[part.control]);
    if (part.control < 0) throw new Error("The project’s controls have changed. Reload the page.");
  }
  return task;
}

function change(task, what, method, body = {}) {
  return ask(`${live.tasks}${encodeURIComponent(task)}/${what}`, {
    method,
    headers: { "Content-Type": "application/json", "X-Requested-With": "ls-consensus" },
    body: JSON.stringify(body),
  });
}

async function ask(path, options) {
  // From the origin: fetch refuses an address that inherits a user name and password from the page's.
  const response = await fetch(new URL(path, location.origin), options);
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw Object.assign(new Error(body.error ?? `The service answered ${response.status}.`), { status: response.status });
  return body;
}

// Undoes the short forms of task_data.py. A vote is text, null for "nothing here", or absent.
function readPart(part) {
  const slots = part.slots.map(([gold, percent, flags, votes, detail]) => ({
    gold,
    percent,
    disputed: Boolean(flags & 1),
    tied: Boolean(flags & 2),
    votes: new Map(part.who.map((who, at) => [who, votes[at] === 0 ? gold : votes[at]])
      .filter(([who, vote]) => vote !== false && who !== part.chosen)),
    detail: detail ?? {},
  }));
  const people = part.who.filter((who) => who !== part.chosen);
  people.sort((a, b) => nameOf(a).localeCompare(nameOf(b), "en", { numeric: true }));
  return { ...part, slots, people, control: index.controls[part.control] };
}
