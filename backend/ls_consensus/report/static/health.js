// Keeps a live page's account of the service up to date, and leaves the rest of the page alone.

const REFRESH_MILLISECONDS = 5000;

async function refresh() {
  const shown = document.querySelector("[data-refresh]");
  try {
    // From the origin: fetch refuses an address that inherits a user name and password from the page's.
    const signal = AbortSignal.timeout(2 * REFRESH_MILLISECONDS);
    const response = await fetch(new URL(shown.dataset.refresh, location.origin), { signal });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("[data-refresh]");
    // Somebody may be copying a command, or stepping through the links.
    const inUse = (!getSelection().isCollapsed && shown.contains(getSelection().anchorNode)) || shown.querySelector(":focus-visible");
    if (!inUse) shown.replaceChildren(...fresh.childNodes);
    document.querySelector("#no-backend").hidden = true;
  } catch {
    document.querySelector("#no-backend").hidden = false;
  }
  setTimeout(refresh, REFRESH_MILLISECONDS);
}

if (document.querySelector("[data-refresh]")) setTimeout(refresh, REFRESH_MILLISECONDS);
