// The Download page.

let offeredFormats = null;

function tellOutcome(style, ...text) {
  refill(find("#download-outcome"), text).className = style;
}

async function showDownload() {
  if (offeredFormats) return;
  try {
    offeredFormats = (await ask(`${live.project}/formats`)).formats;
  } catch (error) {
    return tellOutcome("error", withCode(error.message));
  }
  refill(find("#format"), offeredFormats.map(({ title, control }) => html("option", {}, control ? `${title}: ${control}` : title)));
  find("#download").onclick = download;
}

async function download({ target }) {
  const { format, control } = offeredFormats[find("#format").selectedIndex];
  const query = new URLSearchParams({ format, only: find("#only").value, soft_labels: find("#soft-labels").checked, ...(control && { control }) });
  target.disabled = true;
  tellOutcome("muted", "Making the file…");
  try {
    await sending;
    const response = await fetch(new URL(`${live.project}/download?${query}`, location.origin));
    if (!response.ok) throw new Error((await response.json()).error);
    const href = URL.createObjectURL(await response.blob());
    html("a", { href, download: response.headers.get("Content-Disposition").match(/"(.*)"/)[1] }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    tellOutcome("", "Downloaded ", withCode(decodeURIComponent(response.headers.get("X-Export-Summary"))));
  } catch (error) {
    tellOutcome("error", withCode(error.message));
  }
  target.disabled = false;
}
