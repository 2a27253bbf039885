// Opens a report in Chromium and uses it as a reader would. `.ci/browser` runs this.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

import { CSVS, MARKUP } from "./results.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

const { CHROMIUM, GRIDMILL, SCREENSHOTS } = process.env;
assert(CHROMIUM && GRIDMILL, "run this through .ci/browser");

const folder = mkdtempSync(join(tmpdir(), "gridmill-"));
for (const [name, csv] of Object.entries(CSVS)) writeFileSync(join(folder, name), csv);
execFileSync(GRIDMILL, ["report", "-q", ...Object.keys(CSVS), "--html", "r.html"], { cwd: folder });
const address = pathToFileURL(join(folder, "r.html")).href;

// Chromium's sandbox refuses to start as root.
const chromiumSandbox = process.getuid?.() !== 0;
const browser = await chromium.launch({ executablePath: CHROMIUM, chromiumSandbox });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * A test on a fresh page, which also fails if the page logs, throws or loads anything.
 * @param {string} name
 * @param {(page: Page) => Promise<void>} use
 * @param {BrowserContextOptions} options
 */
function check(name, use, options = {}) {
  test(name, async () => {
    const page = await browser.newPage({ offline: true, ...options });
    /** @type {string[]} */
    const noise = [];
    page.on("console", (message) => noise.push(message.text()));
    page.on("pageerror", (error) => noise.push(error.message));
    page.on("request", (request) => request.url() === address || noise.push(request.url()));
    await page.goto(address);
    await use(page);
    await page.close();
    assert.deepEqual(noise, []);
  });
}

/** The visible cells under `title` in the table of cases. @param {Page} page @param {string} title */
async function column(page, title) {
  const index = (await page.locator("#cases th").allTextContents()).indexOf(title);
  return page.locator(`#cases td:nth-child(${index + 1}):visible`).allTextContents();
}

/** The WCAG contrast ratio of two colours in `rgb()` form. @param {string[]} colors */
function contrast(colors) {
  const luminances = colors.map((color) => {
    const channels = (color.match(/\d+/g) ?? []).map((channel) => Number(channel) / 255);
    const [red = 0, green = 0, blue = 0] = channels.map((c) => ((c + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  });
  return Math.max(...luminances) / Math.min(...luminances);
}

check("every chart has marks and labels", async (page) => {
  assert.deepEqual(await page.locator("figure h3").allTextContents(), [
    ...["Time per case", "Time against size", "Answers"],
    ...["Wall time", "CPU time", "Memory", "maze"],
  ]);
  for (const chart of await page.locator("figure svg").all()) {
    assert(((await chart.boundingBox())?.width ?? 0) > 250);
    assert((await chart.locator(":is(polygon, rect, circle):visible").count()) > 0);
    assert((await chart.locator("text:visible").count()) >= 4);
  }
});

check("failures come first", async (page) => {
  assert.equal(await page.locator("h1").textContent(), "8 of 1,203 cases failed");
  assert.equal(await page.locator("h2").first().textContent(), "Failures");
  const outcomes = (await column(page, "Outcome")).slice(5, 9);
  assert.deepEqual(outcomes, ["wrong answer", "invalid input", "time limit", "solved"]);
});

check("times sort by value, with empty cells last", async (page) => {
  await page.getByRole("button", { name: "Time" }).click();
  assert.deepEqual((await column(page, "Time")).slice(0, 2), ["2.00 s", "7.20 ms"]);
  await page.getByRole("button", { name: "Time" }).press("Enter");
  assert.deepEqual((await column(page, "Time")).slice(0, 2), ["900 ns", "10.1 µs"]);
  assert.equal(await page.locator("th[aria-sort=ascending]").textContent(), "Time");
});

check("files sort in natural order", async (page) => {
  await page.getByRole("button", { name: "File" }).click();
  const files = (await column(page, "File")).slice(1, 4);
  assert.deepEqual(files, ["corpus/1.in", "corpus/2.in", "corpus/100.in"]);
});

check("words and the outcome filter together", async (page) => {
  await page.getByRole("searchbox").fill("600.IN");
  assert.deepEqual(await column(page, "Solver"), ["auto", "reference"]);
  await page.getByRole("combobox").selectOption("solved");
  assert.deepEqual(await column(page, "Solver"), ["reference"]);
  await page.getByRole("searchbox").fill("600.in auto");
  assert.deepEqual(await column(page, "Solver"), []);
  assert.equal(await page.locator("#shown").textContent(), "No listed case matches");
});

check("a cause leads to its cases, whose markup stays text", async (page) => {
  await page.getByRole("link", { name: "invalid input" }).click();
  assert.deepEqual(await column(page, "File"), [MARKUP]);
  assert.deepEqual(await column(page, "Message"), [MARKUP]);
  assert.equal(await page.locator("img").count(), 0);
});

check("more rows come on request", async (page) => {
  assert.equal((await column(page, "File")).length, 25);
  await page.getByRole("button", { name: "Show more" }).click();
  assert.equal(await page.locator("#shown").textContent(), "Showing 259 of 259");
  assert(await page.locator("#more").isHidden());
});

check(
  "without scripts the table is whole",
  async (page) => assert.equal((await column(page, "File")).length, 259),
  { javaScriptEnabled: false },
);

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  for (const width of [320, 1280]) {
    /** @param {Page} page */
    const isLegible = async (page) => {
      const card = await page.locator("figure").first().evaluate((e) => getComputedStyle(e).backgroundColor);
      const label = await page.locator("svg text").first().evaluate((e) => getComputedStyle(e).fill);
      assert.equal(contrast([card, "rgb(0, 0, 0)"]) < 2, colorScheme === "dark");
      assert(contrast([card, label]) >= 4.5);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      if (SCREENSHOTS) {
        await page.screenshot({ path: join(SCREENSHOTS, `${colorScheme}-${width}.png`), fullPage: true });
      }
    };
    check(`legible in ${colorScheme} at ${width} px`, isLegible, { colorScheme, viewport: { width, height: 800 } });
  }
}
