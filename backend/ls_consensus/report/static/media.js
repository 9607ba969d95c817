// A task's images, audio and video. Nothing is fetched until the reader asks.

const originOf = (url) => URL.canParse(url) && new URL(url).origin;
const needsLogin = (url) => Boolean(index.taskLink) && originOf(url) === originOf(index.taskLink);

// A browser sends Label Studio's login only from its own site, so the service fetches those files for us.
function mediaAddress(task, field, item) {
  const url = field.urls[item];
  if (!live || !url || !needsLogin(url)) return url;
  const query = new URLSearchParams({ field: field.name, item });
  return new URL(`${live.tasks}${encodeURIComponent(task.id)}/media?${query}`, location.origin).href;
}

function notLoaded(kind, url) {
  const reason = needsLogin(url) && !live
    ? "It needs your Label Studio login, which a browser does not send from a file or another site."
    : "It may have moved, need a login, or be in a format that this browser lacks.";
  const link = !url.startsWith("data:") && html("a", { href: url, target: "_blank", rel: "noreferrer" }, "Open the file by itself ↗");
  return html("p", { class: "error" }, `The ${kind} could not be loaded. ${reason} `, link);
}

function mediaButton(task, field) {
  const { media: kind, urls } = field;
  const player = (url, item) => url && html(kind === "image" ? "img" : kind, {
    src: mediaAddress(task, field, item),
    controls: "",
    alt: "The task’s image",
    onerror: ({ target }) => target.replaceWith(notLoaded(kind, url)),
  });
  const players = () => html("div", {}, urls.map(player));
  if (urls.every((url) => !url || url.startsWith("data:"))) return players();
  return html("button", { onclick: ({ target }) => target.replaceWith(players()) }, `Load the ${kind}`);
}

// Around the points, with a margin: small objects would be lost in the whole frame.
function boundsOf(points, width, height) {
  const extent = (axis, size) => {
    const low = points.reduce((least, point) => Math.min(least, point[axis]), size);
    const high = points.reduce((most, point) => Math.max(most, point[axis]), 0);
    const margin = Math.max((high - low) * 0.08, size * 0.02, (size * 0.3 - (high - low)) / 2);
    return [low - margin, Math.max(high - low, 0) + 2 * margin];
  };
  const [[x, across], [y, down]] = [extent(0, width), extent(1, height)];
  return across * down > 0.5 * width * height ? [0, 0, width, height] : [x, y, across, down];
}
