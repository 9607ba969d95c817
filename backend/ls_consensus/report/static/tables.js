// Sorting, searching and folding for the tables that the templates wrote.

function enhanceTable(table) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  let most = Number(table.dataset.rows ?? Infinity);
  let wanted = "";
  const more = html("button", { class: "table-tool", onclick: () => { most = Infinity; show(); } });

  function show() {
    const matching = rows.filter((row) => row.cells[0].textContent.toLowerCase().includes(wanted));
    refill(body, matching.slice(0, most));
    more.hidden = matching.length <= most;
    more.textContent = `Show all ${thousands(matching.length)}`;
  }

  function sortBy(head) {
    const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    rows.sort((a, b) => compareCells(a.cells[head.cellIndex], b.cells[head.cellIndex], sign));
    show();
  }

  if ("sortable" in table.dataset) {
    for (const head of table.tHead.rows[0].cells) {
      refill(head, html("button", { onclick: () => sortBy(head) }, head.textContent));
    }
  }
  if (table.dataset.search && rows.length > most) {
    const label = table.dataset.search;
    const oninput = (event) => { wanted = event.target.value.trim().toLowerCase(); show(); };
    table.parentNode.before(html("input", { type: "search", class: "table-tool", placeholder: label, "aria-label": label, oninput }));
  }
  table.parentNode.after(more);
  show();
}

// On a narrow screen a row is a block, and each cell carries its column's name.
function nameCells(table) {
  const heads = table.matches(".matrix") ? [] : [...(table.tHead?.rows[0].cells ?? [])].map((head) => head.textContent);
  for (const row of table.tBodies[0]?.rows ?? []) {
    for (const cell of row.cells) if (cell.cellIndex && heads[cell.cellIndex]) cell.dataset.name = heads[cell.cellIndex];
  }
}

const byText = new Intl.Collator("en", { numeric: true }).compare;

// Cells without a value come last either way.
function compareCells(a, b, sign) {
  const [first, second] = [a.dataset.value, b.dataset.value];
  if (first === undefined) return sign * byText(a.textContent, b.textContent);
  if (first === "" || second === "") return (first === "") - (second === "");
  return sign * (first - second);
}
