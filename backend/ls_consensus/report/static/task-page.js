// One task: why it has its status, what it shows, and every answer against the gold.

// By kind: a function of the card to draw in, the part and the task.
const views = {};

async function showTask(id, query) {
  selectTasks(query);
  const page = find("[data-page=task]");
  const position = positions.get(id);
  const address = location.hash;
  if (position === undefined) {
    refill(page, html("h1", { tabindex: -1 }, "No such task"), notice("This report has no task ", isolated(id), "."));
    return;
  }
  listing.opened = position;
  refill(page, taskHead(position));
  if (!find(":focus", page)) find("h1", page).focus({ preventScroll: true });
  let task;
  try {
    task = await loadTask(position);
  } catch (error) {
    page.append(notice("This task could not be loaded. ", withCode(error.message)));
    return;
  }
  if (location.hash !== address) return;
  refill(page, taskHead(position), verdictCard(position, task));
  if (task) drawTask(page, id, task);
  else page.append(notice("To stay small, this file leaves out this task’s answers. They are on the live dashboard."));
}

const notice = (...text) => html("div", { class: "card" }, html("p", { class: "empty" }, text));
const card = (title, ...content) => html("div", { class: "card" }, html("h2", {}, title), content);

function drawTask(page, id, task) {
  if (task.fields.length) page.append(card("Content", html("dl", { class: "fields" }, task.fields.map((entry) => field(task, entry)))));
  if (live) page.append(decisionsCard(task));
  if (task.disputes.length) page.append(disputesCard(task));
  const parts = html("div");
  page.append(parts);
  const topic = own(index.topics, listing.query.get("topic"));
  const sought = (part) => ({ ...part, sought: topic?.control === part.control.name ? topic.votes : null });
  if (topic?.votes) parts.append(html("p", { class: "muted" }, html("span", { class: "key sought" }, "Highlighted"), ": ", isolated(topic.title)));
  appendInBatches(parts, task.parts.map(readPart).map(sought), 30, (part) => {
    const region = part.region !== undefined && html("span", { class: "aside" }, isolated(part.region));
    const holder = card([isolated(repeatName(part.control.name, part.repeat ?? {})), region]);
    holder.dataset.kind = part.control.kind;
    // In the page first, since views measure their room.
    parts.append(holder);
    (own(views, part.control.kind) ?? views.choices)(holder, part, task);
  });
  if (task.models.length) {
    const rows = task.models.map(([version, text]) => [html("dt", {}, isolated(version)), html("dd", {}, isolated(text))]);
    page.append(card(["Models", html("span", { class: "aside" }, task.parts.some((part) => part.who.some((who) => who.startsWith("model:"))) ? "those named above voted" : "these did not vote")], html("dl", { class: "fields" }, rows)));
  }
  if (task.answers.length + task.uncounted.length) page.append(answersCard(id, task));
}

function neighbour(position, step) {
  const at = listing.found.indexOf(position);
  return at < 0 ? undefined : listing.found[at + step];
}

function taskHead(position) {
  const link = studioLink(columns.id[position]);
  const step = (by, text) => {
    const to = neighbour(position, by);
    return to !== undefined && html("a", { class: "button", href: taskHref(to) }, text);
  };
  return html("div", { class: "task-head" },
    html("h1", { tabindex: -1 }, "Task ", isolated(columns.id[position])),
    statusOf(position),
    html("div", { class: "pager" },
      html("a", { class: "button", href: placeHref(position) }, "Back to the list"),
      step(-1, "‹ Previous"),
      step(1, "Next ›"),
      link && html("a", { class: "button primary", href: link, target: "_blank", rel: "noreferrer" }, "Open in Label Studio ↗")));
}

function verdictCard(position, task) {
  const fact = (name, value) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  const reason = task ? `${task.reason.replace(/^./, (first) => first.toUpperCase()).replace(/\.$/, "")}.` : "";
  const chosen = task?.chosen && [" The gold is the answer of ", isolated(nameOf(task.chosen.by)), ": ", token(task.chosen.text)];
  return html("div", { class: "card verdict" },
    html("p", {}, withCode(reason), chosen),
    task?.problems.map((message) => html("p", { class: "note" }, withCode(message))),
    html("dl", { class: "facts plain" },
      fact("Confidence", figure(columns.confidence[position])),
      fact("Agreement", figure(columns.agreement[position])),
      fact("Answers", columns.people[position].length),
      columns.wanted[position] > 0 && fact("More to ask", columns.wanted[position])));
}

function field(task, entry) {
  const { name, text, media, urls } = entry;
  const content = media ? urls.some(Boolean) && mediaButton(task, entry) : null;
  const shown = html("div", { class: media ? "muted small" : "text", dir: "auto", tabindex: text.length > 600 && 0 }, text);
  return [html("dt", {}, isolated(name)), html("dd", {}, content, shown)];
}

function answersCard(id, task) {
  const outcome = html("p", { role: "alert" });
  const rows = [...task.answers, ...task.uncounted].map(([who, annotation, seconds, text], at) => html("tr", {},
    html("th", { scope: "row" }, isolated(nameOf(who)), at >= task.answers.length && html("small", {}, " not a vote")),
    html("td", { class: "prose wide" }, isolated(text)),
    html("td", { class: "number muted" }, seconds ? `${seconds.toFixed(seconds < 10 ? 1 : 0)} s` : ""),
    html("td", { class: "number muted" }, annotation),
    live && html("td", {}, annotation !== null && resolveButton(id, annotation, outcome))));
  const timed = task.answers.some(([, , seconds]) => seconds);
  const head = html("tr", {}, html("th", {}, "Annotator"), html("th", {}, "Answer"),
    html("th", { class: "number" }, timed && "Time"), html("th", { class: "number" }, "Annotation"), live && html("td"));
  const command = `ls-consensus resolve --project ${index.project ?? "ID"} --task ${/^\d+$/.test(id) ? id : "ID"} --annotation ID`;
  const help = live
    ? "Pick an answer to make it this task’s gold. It is marked as ground truth in Label Studio, and the flag is cleared."
    : ["To make one of these the gold, use the live dashboard or ", html("code", {}, command)];
  return card("Answers as given", html("p", { class: "muted" }, help),
    html("div", { class: "scroll" }, html("table", { class: "answers" }, html("thead", {}, head), html("tbody", {}, rows))), outcome);
}

function resolveButton(id, annotation, outcome) {
  const setBusy = (busy) => findAll(".answers button").forEach((button) => { button.disabled = busy; });
  async function onclick() {
    setBusy(true);
    outcome.className = "muted";
    outcome.textContent = "Resolving…";
    try {
      await change(id, "resolve", "POST", { annotation });
      location.reload();
    } catch (error) {
      outcome.className = "error";
      refill(outcome, "The task was not resolved. ", withCode(error.message));
      setBusy(false);
    }
  }
  return html("button", { onclick }, "Make this the gold");
}
