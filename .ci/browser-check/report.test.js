// Opens a report in Chromium and uses it as a reader would. `.ci/browser` runs this.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

import { CSVS, MARKUP, PACKAGE, RUNS } from "./results.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

const { CHROMIUM, GRIDMILL, SCREENSHOTS } = process.env;
assert(CHROMIUM && GRIDMILL, "run this through .ci/browser");

const folder = mkdtempSync(join(tmpdir(), "gridmill-"));
/** @param {string[]} words */
const gridmill = (...words) => execFileSync(GRIDMILL, ["-q", ...words], { cwd: folder, timeout: 60_000, maxBuffer: 1 << 24 });
/** @param {string} name */
const addressOf = (name) => pathToFileURL(join(folder, name)).href;

/** @param {string} path @param {string} text */
function save(path, text) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}

/** Saves `csvs`, reports on them, and returns the page's address. @param {string} name @param {Record<string, string>} csvs */
function report(name, csvs) {
  for (const [path, csv] of Object.entries(csvs)) save(path, csv);
  gridmill("report", ...Object.keys(csvs), "--html", name);
  return addressOf(name);
}

// A real run, and a copy of it that has lost its last rows and has one answer changed.
writeFileSync(join(folder, "it's.in"), gridmill("gen", "bomb-man", "--family", "open", "--size", "20x20", "--cases-per-file", "200", "--seed", "1"));
gridmill("solve", "it's.in", "--csv", "auto.csv");
const solved = readFileSync(join(folder, "auto.csv"), "utf8");
const spoiled = solved.replaceAll(",auto,", ",mine,").replace(",solved,", ",solved,9").split("\n").slice(0, 20);

// Three solvers in one CSV, on a corpus whose families are recorded.
gridmill("gen", "bomb-man", "--size", "5x5..9x9", "--files", "5", "--seed", "1", "--out", "corpus");
gridmill("solve", "corpus", "--solver", "auto,dijkstra,held-karp", "--csv", "variants.csv");
gridmill("report", "variants.csv", "--html", "variants.html");

for (const [path, text] of Object.entries(PACKAGE)) save(path, text);
assert.throws(() => gridmill("judge", "echo", "--csv", "package.csv"), { status: 1 });
gridmill("report", "package.csv", "--html", "package.html");

const PAGES = {
  package: addressOf("package.html"),
  variants: addressOf("variants.html"),
  mixed: report("mixed.html", CSVS),
  runs: report("runs.html", RUNS),
  solvers: report("solvers.html", { "auto.csv": solved, "mine.csv": spoiled.join("\n") }),
};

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
 * @param {BrowserContextOptions & { address?: string }} options
 */
function check(name, use, { address = PAGES.mixed, ...options } = {}) {
  test(name, async () => {
    const page = await browser.newPage({ offline: true, ...options });
    /** @type {string[]} */
    const noise = [];
    page.on("console", (message) => noise.push(message.text()));
    page.on("pageerror", (error) => noise.push(error.message));
    page.on("request", (request) => request.isNavigationRequest() || noise.push(request.url()));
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
    ...["Time per case", "Time against size", "Answers", "reference against auto"],
    ...["Wall time", "CPU time", "Memory", "maze"],
  ]);
  for (const chart of await page.locator("figure svg").all()) {
    assert(((await chart.boundingBox())?.width ?? 0) > 250);
    assert((await chart.locator(":is(polygon, rect, circle):visible").count()) > 0);
    assert((await chart.locator("text:visible").count()) >= 4);
  }
});

check("failures come first", async (page) => {
  assert.match(await page.locator("h1").innerText(), /^8 of 1,203 results failed\nNot everything is covered: 1 file had bad/);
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

check("the filter finds a verdict, and only as a whole word", async (page) => {
  await page.getByRole("searchbox").fill("WA");
  assert.deepEqual(await column(page, "Outcome"), Array(6).fill("wrong answer"));
  await page.getByRole("searchbox").fill("tle");
  assert.deepEqual(await column(page, "Outcome"), ["time limit"]);
  const titles = await page.locator("#cases th:visible").allTextContents();
  assert.deepEqual(titles, ["Outcome", "File", "Time", "Solver", "Message", "Command"]);
});

check(
  "a row leads to its picture",
  async (page) => {
    await page.locator("#cases").getByRole("link", { name: "picture" }).first().click();
    assert.match(await page.locator(".picture:target figcaption").innerText(), /it's.in case\s1\b/);
  },
  { address: PAGES.solvers },
);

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

check("a size and a case's number are matched exactly", async (page) => {
  await page.getByRole("searchbox").fill("78x78");
  assert.deepEqual(await column(page, "File"), ["corpus/600.in", "corpus/600.in"]);
  await page.getByRole("searchbox").fill("8x78");
  assert.deepEqual(await column(page, "File"), []);
  await page.goto(PAGES.solvers);
  await page.getByRole("searchbox").fill("Case 19 20x20");
  assert.deepEqual(await column(page, "Case"), ["19", "19"]);
});

check("the filter still applies after going back to the page", async (page) => {
  await page.getByRole("searchbox").fill("600.in");
  await page.getByRole("combobox").selectOption("solved");
  await page.goto(PAGES.runs);
  await page.goBack();
  await page.getByText("Showing 1 of 1").waitFor({ timeout: 10_000 });
  assert.deepEqual(await column(page, "Solver"), ["reference"]);
});

check(
  "two solvers get their disagreements first, a scatter plot, pictures and commands that work",
  async (page) => {
    assert.match(await page.locator("h1").innerText(), /^Answers differ on 1 case\n.* was not run on 181 cases/);
    assert.equal((await column(page, "Outcome"))[0], "disagreement");
    const scatter = page.locator("figure", { hasText: "mine against auto" });
    assert.equal(await scatter.locator("circle:visible").count(), 18);
    assert.equal(await page.locator(".picture .route:visible").count(), 4);
    const picture = page.locator(".picture").first();
    assert.match(await picture.locator("h3").innerText(), /^bomb-man, 20x20 with 7 crates/);
    assert.equal(await picture.locator(".legend li").first().innerText(), "start");
    assert(await picture.locator(".legend .mark").first().isVisible());
    assert.match(await picture.locator(".steps li").first().innerText(), /place bomb 1/);

    await page.locator("#cases .show").first().click();
    const command = await page.evaluate(() => String(getSelection()));
    const shown = execFileSync("sh", ["-c", `gridmill() { "$GRIDMILL" "$@"; }; ${command}`], { cwd: folder, timeout: 60_000 });
    assert.match(shown.toString(), /^it's.in, case 1\n/);
  },
  { address: PAGES.solvers },
);

check(
  "programs are told apart, benchmark runs stand side by side, and a sweep is one chart",
  async (page) => {
    assert.match(await page.locator("h1").innerText(), /^30 of 90 runs failed; 2 failures in the benchmark/);
    /** @param {string} title @param {string} column */
    const cells = (title, column) =>
      page.locator("section", { hasText: title }).first().locator(`[data-title="${column}"] span`).allTextContents();
    const [crash, alice, bob] = await cells("Wall time and peak memory", "Program");
    assert.match(`${crash} ${alice} ${bob}`, /^.\/crash .\/solution · alice.* .\/solution · bob/);
    assert.match((await cells("Wall time and peak memory", "Ratio")).join(), /^–,–,[23]\.\d\dx$/);
    assert.deepEqual((await cells("before.csv against after.csv", "Ratio")).slice(0, 2), ["3.00x", "1.00x"]);
    assert.deepEqual((await cells("before.csv against after.csv", "Change")).slice(0, 2), ["+200%", "+0%"]);
    assert(await page.getByText("before.csv is 1.73x as fast as after.csv").isVisible());
    const sweeps = page.locator("figure", { hasText: "noise: time against size" });
    assert.equal(await sweeps.count(), 2);
    assert.deepEqual(await sweeps.first().locator(".legend li").allTextContents(), ["auto", "./mine"]);
    assert.equal(await sweeps.first().locator("circle").count(), 8);
  },
  { address: PAGES.runs },
);

check(
  "a package's page marks only what is not as expected, and draws each time against the limit",
  async (page) => {
    assert.equal(await page.locator("h1").innerText(), "1 of 3 submissions not as expected");
    assert.deepEqual(await page.locator(".comparison .bad").allTextContents(), ["no"]);
    assert.equal(await page.locator(".bar:visible").count(), 3);
  },
  { address: PAGES.package },
);

for (const [name, address] of Object.entries(PAGES)) {
  for (const width of [360, 1280]) {
    /** @param {Page} page */
    const hidesNothing = async (page) => {
      const hidden = await page.locator(".scroll").evaluateAll((all) => all.map((e) => e.scrollWidth - e.clientWidth));
      if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}-${width}.png`), fullPage: true });
      assert.equal(Math.max(...hidden), 0);
    };
    check(`no table of ${name} hides a column at ${width} px`, hidesNothing, { address, viewport: { width, height: 800 } });
  }
}

test("the SVG of a huge serpentine shows its walls beside its route", async () => {
  const map = gridmill("gen", "crafting-mines", "--family", "serpentine", "--size", "1500x1500", "--seed", "1");
  writeFileSync(join(folder, "huge.in"), map);
  gridmill("show", "huge.in", "--svg", "huge.svg");
  const page = await browser.newPage();
  await page.goto(addressOf("huge.svg"));
  const sizes = await page.locator(".walls").evaluateAll((all) => all.map((e) => e.getBoundingClientRect().width));
  assert(Math.max(...sizes) > 2000);
  assert(await page.locator(".route").evaluate((e) => e.getBoundingClientRect().width > 1000));
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, "serpentine.png") });
  await page.close();
});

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
