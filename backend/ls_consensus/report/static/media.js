// A task's images, audio and video. Nothing is fetched until the reader asks.

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
const onHost = (url, hostname) => Object.assign(new URL(url), { hostname }).href;
const hostOf = (url) => (URL.canParse(url) ? new URL(url).hostname : "");

// Label Studio's login goes only with requests from a page on the same host, and this machine has several names.
const isOtherLoopback = (url) =>
  hostOf(url) !== location.hostname && LOOPBACK.includes(hostOf(url)) && LOOPBACK.includes(location.hostname);

// Has `load` show the address, and calls `fail` with a message once no form of it is left to try.
function loadMedia(kind, url, load, fail) {
  const addresses = isOtherLoopback(url) ? [url, onHost(url, location.hostname)] : [url];
  const tryNext = () => (addresses.length ? load(addresses.shift(), tryNext) : fail(notLoaded(kind, url)));
  tryNext();
}

function notLoaded(kind, url) {
  const link = (href, text) => html("a", { href, target: "_blank", rel: "noreferrer" }, text);
  const ours = index.taskLink && hostOf(index.taskLink) === hostOf(url);
  let reason = ["It may have moved, or need a login."];
  if (isOtherLoopback(url)) {
    reason = [`Your browser sends the login for ${hostOf(url)} only from pages with that host name, and this one has ${location.hostname}. `,
      html("a", { href: onHost(location.href, hostOf(url)) }, `Open this page at ${hostOf(url)}`), "."];
  } else if (ours && hostOf(url) !== location.hostname) {
    reason = ["It needs your Label Studio login, which a browser does not send from a file or another site."];
  } else if (ours) {
    reason = ["You may need to ", link(new URL(index.taskLink).origin, "sign in to Label Studio"), " first."];
  }
  return html("p", { class: "error" }, `The ${kind} could not be loaded. `, reason, !url.startsWith("data:") && [" ", link(url, "Open the file by itself ↗")]);
}

function mediaButton(kind, urls) {
  function player(url) {
    const holder = html("div");
    const show = (src, onerror) => refill(holder, html(kind === "image" ? "img" : kind, { src, controls: "", alt: "The task’s image", onerror }));
    loadMedia(kind, url, show, (message) => refill(holder, message));
    return holder;
  }
  const players = () => html("div", {}, urls.filter(Boolean).map(player));
  if (urls.every((url) => !url || url.startsWith("data:"))) return players();
  return html("button", { onclick: ({ target }) => target.replaceWith(players()) }, `Load the ${kind}`);
}
