// What a reviewer decides by: the part of the recording or of the image in which a dispute lies.

const LEAD_SECONDS = 1.5;
// On either side of a place that is known only from the text: a fifth of the recording, within these bounds.
const [LEAST_ESTIMATE_SECONDS, ESTIMATE_SECONDS] = [3, 10];
const KEPT_FILES = 6;
const loadedFiles = new Map();
let playing = null;

// The field that the dispute's control is about, or else the task's first file.
function mediaOf(task, { where }) {
  const fields = task?.fields.filter((entry) => entry.media && entry.urls.some(Boolean)) ?? [];
  const entry = fields.find(({ name }) => name === where.field) ?? fields[0];
  const item = entry?.urls[where.item_index] ? where.item_index : 0;
  if (!entry?.urls[item]) return null;
  const src = mediaAddress(task, entry, item);
  const element = loadedFiles.get(src) ?? html(entry.media === "image" ? "img" : entry.media, { src, controls: "", preload: "auto", alt: "" });
  loadedFiles.delete(src);
  loadedFiles.set(src, element);
  if (loadedFiles.size > KEPT_FILES) loadedFiles.delete(loadedFiles.keys().next().value);
  return { kind: entry.media, url: entry.urls[item], element };
}

function stopPlaying() {
  playing?.element.pause();
  playing = null;
}

async function drawEvidence(holder, dispute, task) {
  const media = mediaOf(task, dispute);
  const inText = isShown(dispute.where.before) || isShown(dispute.where.after);
  const texts = task?.fields.filter(({ media: kind, name }) => !kind && !(inText && name === dispute.where.field)) ?? [];
  const content = texts.length > 0 && html("dl", { class: "fields" }, texts.slice(0, 4).map((entry) => field(task, entry)));
  const shown = html("div");
  refill(holder, shown, content);
  if (!media) return;
  try {
    refill(shown, await (media.kind === "image" ? closeUp : excerpt)(media.element, dispute));
    if (media.kind !== "image" && holder.isConnected && !holder.closest("[hidden]")) play(dispute.where, media.element);
  } catch {
    refill(shown, notLoaded(media.kind, media.url));
  }
}

async function excerpt(element, { where }) {
  if (element.error) element.load();
  if (!element.readyState) await new Promise((onloadedmetadata, onerror) => Object.assign(element, { onloadedmetadata, onerror }));
  const [from, to] = rangeOf(where, element.duration);
  const help = isShown(where.time) ? "" : to - from < element.duration ? ", estimated from the text" : ", the whole recording";
  return [element, html("p", { class: "muted small" }, `${clock(from)}–${clock(to)}${help}`)];
}

function rangeOf({ time, end_time: endTime, share }, duration) {
  const reach = Math.min(Math.max(duration / 5, LEAST_ESTIMATE_SECONDS), ESTIMATE_SECONDS);
  let [from, to] = [0, duration];
  if (isShown(time)) [from, to] = [time - LEAD_SECONDS, (endTime ?? time + ESTIMATE_SECONDS) + LEAD_SECONDS / 2];
  else if (isShown(share)) [from, to] = [share * duration - reach, share * duration + reach];
  return [Math.max(from, 0), Math.min(to, duration)];
}

function play(where = playing?.where, element = playing?.element) {
  if (!element) return;
  const [from, to] = rangeOf(where, element.duration);
  playing = { where, element };
  element.currentTime = from;
  // Once only, so that the player's own button goes on from there.
  element.ontimeupdate = () => { if (element.currentTime >= to) { element.pause(); element.ontimeupdate = null; } };
  element.play().catch(() => {}); // a browser plays nothing before the first key
}

async function closeUp(image, { where, readings }) {
  await image.decode();
  const { naturalWidth: width, naturalHeight: height } = image;
  const ringsOf = (reading) => (reading.where?.rings ?? []).map((ring) => ring.map(([x, y]) => [(x * width) / 100, (y * height) / 100]));
  const [left, top, across, down] = where.box ?? [];
  const corners = where.box ? [[left, top], [left + across, top + down]] : [];
  const points = [...readings.flatMap(ringsOf).flat(), ...corners.map(([x, y]) => [(x * width) / 100, (y * height) / 100])];
  const view = points.length ? boundsOf(points, width, height) : [0, 0, width, height];
  const unit = Math.max(view[2] / 640, view[3] / 420); // about one pixel on the screen
  const outlines = readings.map((reading, at) => {
    const rings = ringsOf(reading);
    if (!rings.length) return null;
    // Each number is at another corner, so that close outlines keep theirs apart.
    const [x, y] = rings[0][Math.floor((at * rings[0].length) / 4) % rings[0].length];
    const path = rings.map((ring) => (ring.length > 1 ? `M${ring.join(" ")}Z` : `M${ring[0]}m${-4 * unit},0h${8 * unit}m${-4 * unit},${-4 * unit}v${8 * unit}`));
    return svg("g", { class: hue(at), "data-reading": at }, svg("path", { class: "shape", d: path.join("") }),
      svg("text", { class: "tag", x, y, style: { fontSize: `${16 * unit}px`, strokeWidth: `${4 * unit}px` } }, at + 1));
  });
  const box = !outlines.some(Boolean) && points.length > 0 && svg("path", { class: "shape hue-1", d: `M${points[0]}H${points[1][0]}V${points[1][1]}H${points[0][0]}Z` });
  return svg("svg", { class: "canvas", viewBox: view.join(" "), role: "img", "aria-label": "The disputed part of the image" },
    svg("image", { href: image.src, width, height }), outlines, box);
}
