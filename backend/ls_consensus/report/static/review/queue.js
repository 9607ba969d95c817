// The review queue and the reviewer's choices. A choice is shown as made at once, and sent in the background.

const AHEAD = 20;
const review = {
  task: null, // an id, to review that task alone
  current: null,
  upcoming: [],
  passed: new Map(), // by identity: "decided" or "skipped"
  made: [], // lists of choices, each made with one key
  unsent: 0,
  server: null, // its last word on the queue
  message: "",
};
const taskPages = new Map();
let sending = Promise.resolve();

const identity = ({ task, control, region, key }) => JSON.stringify([task, control, region, key]);
const slotOf = ({ control, region, key }) => ({ control, region, key });
const skippedCount = () => [...review.passed.values()].filter((how) => how === "skipped").length;

function taskPage(id) {
  if (!taskPages.has(id)) taskPages.set(id, askForTask(id).catch(() => (taskPages.delete(id), null)));
  return taskPages.get(id);
}

function askForDisputes(query) {
  const given = Object.entries(query).filter(([, value]) => isShown(value));
  return ask(`${live.project}/disputes?${new URLSearchParams(given)}`);
}

// Also drops what other reviewers have decided meanwhile.
async function refillQueue(fresh = false) {
  const { task } = review;
  const server = await askForDisputes({ task, limit: AHEAD + skippedCount() + review.unsent, fresh: fresh && 1 });
  if (task !== review.task) return;
  const shown = review.current && identity(review.current);
  review.server = { ...server, unsent: review.unsent, decided: 0 };
  review.upcoming = server.disputes.filter((dispute) => !review.passed.has(identity(dispute)) && identity(dispute) !== shown);
}

function advance() {
  review.upcoming = review.upcoming.filter((dispute) => !review.passed.has(identity(dispute)));
  review.current = review.upcoming.shift() ?? null;
}

// Each choice is a dispute with its `value` and `text`. They are all on one task.
function decide(choices) {
  for (const { dispute } of choices) review.passed.set(identity(dispute), "decided");
  review.made.push(choices);
  review.server.decided += choices.length;
  const entries = choices.map(({ dispute, value, text }) => ({ ...slotOf(dispute), value, text: text.slice(0, 300) }));
  send(choices[0].dispute.task, entries, (error) => {
    review.made = review.made.filter((other) => other !== choices);
    if (error.status !== 409) return choices.forEach(({ dispute }) => review.passed.delete(identity(dispute)));
    // Somebody is working through the same disputes, so leave them the next few.
    review.upcoming.splice(0, AHEAD / 2).forEach((dispute) => review.passed.set(identity(dispute), "skipped"));
  });
  advance();
}

function undo(choices = review.made.at(-1)) {
  if (!choices) return;
  const disputes = choices.map(({ dispute }) => dispute);
  review.made = review.made.filter((other) => other !== choices);
  review.server.decided -= choices.length;
  disputes.forEach((dispute) => review.passed.delete(identity(dispute)));
  send(disputes[0].task, disputes.map(slotOf), () => review.made.push(choices));
  review.upcoming.unshift(...disputes, ...(review.current ? [review.current] : []));
  advance();
}

function send(task, choices, onFailure) {
  const body = { by: reviewerName(), choices };
  review.unsent++;
  sending = sending.then(() => change(task, "choices", "POST", body)).catch((error) => {
    review.message = `Task ${task}: that was not saved. ${error.message}`;
    onFailure(error);
  }).finally(() => {
    review.unsent--;
    if (review.server) review.server.saving ||= 1;
    drawProgress();
  });
}
