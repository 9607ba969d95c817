// The Review page: one dispute at a time, and one key for each action.

const POLL_MILLISECONDS = 2000;
const RECENT_SHOWN = 8;
const reviewPage = find("[data-page=review]");
const reviewerName = () => find("#reviewer").value.trim();

async function showReview(query) {
  const task = query.get("task");
  if (task !== review.task) Object.assign(review, { task, current: null, upcoming: [], server: null });
  await poll();
  drawDispute();
}

async function poll() {
  clearTimeout(poll.timer);
  if (reviewPage.hidden) return stopPlaying();
  try {
    // Once the queue runs out, a new build may have more.
    await refillQueue(Boolean(review.server) && !review.current && !skippedCount());
    review.trouble = "";
  } catch (error) {
    review.trouble = `The queue could not be loaded. ${error.message}`;
  }
  if (!review.current) {
    advance();
    drawDispute();
  }
  drawProgress();
  clearTimeout(poll.timer);
  poll.timer = setTimeout(poll, POLL_MILLISECONDS);
}

function act(action) {
  if (!reviewerName()) {
    review.message = "Give your name first: each decision says who made it.";
    find("#reviewer").focus();
    return drawProgress();
  }
  review.message = "";
  action();
  drawDispute();
  if (review.upcoming.length < AHEAD / 4) poll();
}

const choiceOf = (dispute, { value, text }) => ({ dispute, value, text });
const pick = (reading) => reading && act(() => decide([choiceOf(review.current, reading)]));

function skip() {
  review.passed.set(identity(review.current), "skipped");
  advance();
  drawDispute();
}

async function approveTask() {
  const shown = review.current;
  const { disputes } = await askForDisputes({ task: shown.task, limit: 500 });
  const open = [shown, ...disputes.filter((other) => identity(other) !== identity(shown) && review.passed.get(identity(other)) !== "decided")];
  if (review.current === shown) act(() => decide(open.slice(0, 500).map((dispute) => choiceOf(dispute, dispute.readings[0]))));
}

function drawDispute() {
  const dispute = review.current;
  const holder = find("#dispute");
  stopPlaying();
  drawProgress();
  holder.dataset.task = dispute?.task ?? "";
  if (!dispute) return refill(holder, html("p", { class: "empty" }, whyNoDispute()));
  const { task, control, where, readings, probability } = dispute;
  const evidence = html("div", { class: "evidence" });
  const button = (key, text, onclick) => html("button", { onclick }, html("kbd", {}, key), " ", text);
  refill(holder,
    html("h2", {}, html("a", { href: `#/task/${task}` }, `Task ${task}`), html("span", { class: "aside" },
      joined([index.controls.length > 1 && isolated(control), own(DISPUTE_TOPICS, where.about), `the gold is ${Math.floor(probability * 100)}% sure`].filter(Boolean), " · "))),
    html("div", { class: "workbench" },
      html("div", {},
        (isShown(where.before) || isShown(where.after)) && html("p", { class: "context", dir: "auto" },
          where.before, " ", html("mark", {}, where.text ?? (readings[0].value === null ? "∅" : readings[0].text)), " ", where.after),
        html("ol", { class: "readings" }, readings.map(readingRow)),
        dispute.other && ownReading(dispute),
        html("div", { class: "toolbar" },
          button("Enter", "Approve the gold", () => pick(readings[0])), button("a", "Approve the task", approveTask),
          button("s", "Skip", skip), button("u", "Undo", () => act(undo)))),
      evidence));
  if (document.activeElement !== find("#reviewer")) holder.focus({ preventScroll: true });
  taskPage(task).then((page) => review.current === dispute && drawEvidence(evidence, dispute, page));
  for (const next of review.upcoming.slice(0, 2)) taskPage(next.task).then((page) => mediaOf(page, next));
}

function readingRow(reading, at) {
  const light = (on) => () => findAll("#dispute [data-reading]").forEach((shape) => { shape.style.opacity = on && shape.dataset.reading != at ? 0.15 : 1; });
  return html("li", {}, html("button", { onclick: () => pick(reading), onmouseenter: light(true), onmouseleave: light(false) },
    html("kbd", {}, at < 9 ? at + 1 : "·"),
    reading.where?.rings && html("span", { class: `swatch ${hue(at)}` }),
    html("bdi", { class: reading.value === null && "token nothing" }, reading.text),
    html("small", {}, at === 0 && html("b", {}, "Gold "), nameList(reading.sources))));
}

function ownReading({ other, readings }) {
  const labels = Array.isArray(other) && other;
  const input = html("input", {
    id: "own-reading", dir: "auto", autocomplete: "off", type: other === "number" ? "number" : "text", step: "any", list: labels && "own-labels",
    "aria-label": labels ? "Another label" : "Your own reading", placeholder: labels ? "Another label" : "Your own reading",
    onfocus: () => { if (!labels && !input.value) { input.value = readings[0].value ?? ""; input.select(); } },
    oninput: () => input.setCustomValidity(""),
    onkeydown: (event) => {
      event.stopPropagation();
      if (event.key === "Escape") find("#dispute").focus();
      if (event.key !== "Enter" || event.isComposing) return;
      const typed = input.value.trim();
      const fitting = labels && (labels.includes(typed) ? [typed] : labels.filter((label) => typed && folded(label).startsWith(folded(typed))));
      if (labels ? fitting.length !== 1 : other === "number" && !typed) {
        input.setCustomValidity(labels ? "Type a label, or enough of one to tell it from the others." : "Type a number.");
        return input.reportValidity();
      }
      const value = labels ? fitting[0] : typed || null;
      pick({ value, text: value ?? "nothing" });
    },
  });
  return html("label", { class: "own" }, html("kbd", {}, "t"), input,
    labels && html("datalist", { id: "own-labels" }, labels.map((value) => html("option", { value }))));
}

function whyNoDispute() {
  if (!review.server) return "Loading the disputes…";
  const again = () => {
    for (const [id, how] of review.passed) if (how === "skipped") review.passed.delete(id);
    poll();
  };
  if (skippedCount()) return ["Only what you skipped is left. ", html("button", { onclick: again }, "Go through it again")];
  if (review.task) return [`Task ${review.task} has no open dispute. `, html("a", { href: "#/review" }, "Review the other tasks")];
  if (columns.people.every((people) => people.length < 2)) return "No task has two answers yet, so nothing is disputed.";
  return ["No dispute is open. ", html("a", { href: "#/download" }, "Download the gold")];
}

function drawProgress() {
  const { server, unsent, made } = review;
  const open = server && Math.max(server.open - server.unsent - server.decided, review.current ? 1 : 0);
  const saved = unsent || server?.saving ? "saving…" : made.length > 0 && !server?.failures.length && "all saved in Label Studio";
  find("#review-progress").textContent = [server && `${counted(open, "dispute")} open`, saved].filter(Boolean).join(" · ");
  const messages = [review.message, review.trouble, ...(server?.failures ?? [])].filter(Boolean);
  refill(find("#review-messages"), messages.map((message) => html("p", { class: "note alert" }, withCode(message))));
  if (drawProgress.last === made.at(-1) && drawProgress.count === made.length) return;
  Object.assign(drawProgress, { last: made.at(-1), count: made.length });
  const rows = made.slice(-RECENT_SHOWN).reverse().map((choices) =>
    decisionRow(`Task ${choices[0].dispute.task}`, choices.length > 1 ? `${choices.length} disputes approved` : choices[0].text, () => act(() => undo(choices))));
  refill(find("#review-made"), rows.length > 0 && card("Your last decisions", html("table", { class: "decisions" }, rows)));
}

const decisionRow = (head, text, onclick) => html("tr", {},
  html("th", { scope: "row" }, isolated(head)), html("td", { class: "prose wide" }, isolated(text)), html("td", {}, html("button", { onclick }, "Undo")));

// For a task's page: everybody's decisions on it as they stand now, each with a way back.
function decisionsCard(task) {
  const holder = html("div");
  const undoing = (request) => async ({ target }) => {
    target.disabled = true;
    await request().catch((error) => holder.append(html("p", { class: "note alert" }, "That was not undone. ", withCode(error.message))));
    target.disabled = false;
  };
  async function draw() {
    const { choices, resolved } = await ask(`${live.tasks}${task.id}/choices`);
    const rows = choices.map((choice) => decisionRow(choice.by, choice.text ?? choice.value ?? "nothing", undoing(async () => {
      await change(task.id, "choices", "POST", { by: reviewerName() || "dashboard", choices: [slotOf(choice)] });
      review.passed.delete(identity({ ...choice, task: Number(task.id) }));
      await draw();
    })));
    if (isShown(resolved)) rows.push(decisionRow("Picked", `Annotation ${resolved}`, undoing(() => change(task.id, "resolve", "DELETE").then(() => location.reload()))));
    const open = task.disputeCount > 0 && html("p", {}, html("a", { class: "button", href: `#/review?task=${task.id}` }, "Review this task’s disputes"));
    refill(holder, rows.length ? card("Reviewers’ decisions", html("table", { class: "decisions" }, rows), open) : open);
  }
  draw().catch(() => holder.remove()); // the task's own page has said if the service is down
  return holder;
}

function onReviewKey(event) {
  const { key, target } = event;
  if (reviewPage.hidden || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (target.matches("button, a, audio, video") && (key === "Enter" || key === " ")) return;
  const readings = review.current?.readings;
  const withDispute = { Enter: () => pick(readings[0]), a: approveTask, s: skip, " ": () => play(), t: () => find("#own-reading")?.focus() };
  const action = key === "u" ? () => act(undo) : readings && (/^[1-9]$/.test(key) ? () => pick(readings[key - 1]) : own(withDispute, key));
  if (!action) return;
  event.preventDefault();
  action();
}

function prepareReview() {
  const name = find("#reviewer");
  name.value = localStorage.getItem("consensus-reviewer") ?? "";
  fill(find("#reviewers"), {}, [...names.values()].map((value) => html("option", { value })));
  name.addEventListener("input", () => localStorage.setItem("consensus-reviewer", name.value));
  name.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key === "Enter") find("#dispute").focus();
  });
  addEventListener("keydown", onReviewKey);
  addEventListener("hashchange", stopPlaying);
  addEventListener("beforeunload", (event) => review.unsent && event.preventDefault());
}

if (live) prepareReview();
