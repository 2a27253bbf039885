// Sorts, filters and pages the table of cases. Without this script the table shows every row.

const FIRST_ROWS = 25;
const MORE_ROWS = 250;
const VERDICTS = ["ac", "wa", "tle", "mle", "ole", "re"];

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

const titles = headers.map((header) => header.textContent);

/** Lower case, with the `×` of a size as the `x` that one types. @param {string} text */
const plain = (text) => text.toLowerCase().replaceAll("×", "x");

const cases = [...body.rows].map((row) => {
  const cells = [...row.cells];
  const texts = cells.map((cell) => cell.textContent);
  /** @param {string} title */
  const text = (title) => texts[titles.indexOf(title)] ?? "";
  return {
    row,
    outcome: text("Outcome"),
    verdict: plain(row.dataset.verdict ?? ""),
    number: text("Case"),
    size: plain(text("Size")),
    file: plain(text("File")),
    // Every command holds the same few words, so those would match every row.
    words: plain(texts.filter((_, index) => titles[index] !== "Command").join(" ")),
    keys: cells.map((cell) => cell.dataset.key ?? cell.textContent),
  };
});
let limit = FIRST_ROWS;

/**
 * `case 19` and `20x20` must match exactly, and not also case 190 or a grid of 120x200.
 * A verdict must be a whole word, so that `WA` does not find `walled-start`.
 * @param {(typeof cases)[number]} entry
 * @param {string} term
 */
function hasTerm(entry, term) {
  const number = /^case\s+(\d+)$/.exec(term)?.[1];
  if (number) return entry.number === number;
  if (/^\d+x\d+$/.test(term)) return entry.size === term || entry.file.includes(term);
  if (VERDICTS.includes(term)) return entry.verdict === term || entry.words.split(/\W/).includes(term);
  return entry.words.includes(term);
}

function render() {
  const terms = plain(search.value).match(/case\s+\d+(?!\S)|\S+/g) ?? [];
  const matches = cases
    .filter((entry) => outcome.value === "" || entry.outcome === outcome.value)
    .filter((entry) => terms.every((term) => hasTerm(entry, term)));
  body.replaceChildren(...matches.slice(0, limit).map((entry) => entry.row));
  // A column that the filter has left empty gives up its room.
  headers.forEach((header, column) => {
    header.hidden = matches.length > 0 && matches.every((entry) => !entry.keys[column]);
    for (const row of body.rows) row.cells[column]?.toggleAttribute("hidden", header.hidden);
  });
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
// On going back to the page, the browser refills the controls after this script has run, and
// without an input event.
addEventListener("pageshow", () => setTimeout(render));
find("#controls", HTMLDivElement).hidden = false;
render();
