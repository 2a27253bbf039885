// Sorts, filters and pages the table of cases. Without this script the table is simply whole.

const FIRST_ROWS = 25;
const MORE_ROWS = 250;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function find(selector, type) {
  const element = document.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${selector}`);
}

const body = find("#cases tbody", HTMLTableSectionElement);
const headers = [...find("#cases thead tr", HTMLTableRowElement).cells];
const search = find("#search", HTMLInputElement);
const outcome = find("#outcome", HTMLSelectElement);
const shown = find("#shown", HTMLOutputElement);
const more = find("#more", HTMLButtonElement);
const collator = new Intl.Collator("en", { numeric: true });

const cases = [...body.rows].map((row) => {
  const cells = [...row.cells];
  const texts = cells.map((cell) => cell.textContent);
  return {
    row,
    outcome: texts[0],
    words: texts.join(" ").toLowerCase(),
    keys: cells.map((cell) => cell.dataset.key ?? cell.textContent),
  };
});
let limit = FIRST_ROWS;

function render() {
  const words = search.value.toLowerCase().split(/\s+/);
  const matches = cases
    .filter((entry) => outcome.value === "" || entry.outcome === outcome.value)
    .filter((entry) => words.every((word) => entry.words.includes(word)));
  body.replaceChildren(...matches.slice(0, limit).map((entry) => entry.row));
  const count = `${body.rows.length.toLocaleString("en")} of ${matches.length.toLocaleString("en")}`;
  shown.value = matches.length > 0 ? `Showing ${count}` : "No listed case matches";
  more.hidden = matches.length <= limit;
}

function renderFromTop() {
  limit = FIRST_ROWS;
  render();
}

/** @param {HTMLTableCellElement} header */
function sortBy(header) {
  // Numbers start with the largest, since the slowest is what one looks for.
  const descending = header.ariaSort
    ? header.ariaSort === "ascending"
    : header.classList.contains("number");
  for (const other of headers) other.ariaSort = null;
  header.ariaSort = descending ? "descending" : "ascending";
  cases.sort((first, second) => {
    const a = first.keys[header.cellIndex];
    const b = second.keys[header.cellIndex];
    // Empty cells go last in both directions.
    if (!a || !b) return Number(!a) - Number(!b);
    return descending ? collator.compare(b, a) : collator.compare(a, b);
  });
  renderFromTop();
}

for (const header of headers) header.addEventListener("click", () => sortBy(header));
for (const control of [search, outcome]) control.addEventListener("input", renderFromTop);
for (const link of document.querySelectorAll("a[data-outcome]")) {
  link.addEventListener("click", () => {
    outcome.value = link.getAttribute("data-outcome") ?? "";
    search.value = "";
    renderFromTop();
  });
}
more.addEventListener("click", () => {
  limit += MORE_ROWS;
  render();
});
find("#controls", HTMLDivElement).hidden = false;
render();
