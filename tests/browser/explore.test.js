// The page of `warplab explore`, used as a reader would use it. `.ci/browser` runs this.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "my pages "));
const file = join(folder, "page.html");
const BANKS = "banks.ptx columns out:u32:1024:to.npy --block 32,32";
let browser, page;
/** Script errors, and requests for anything but the page. */
const mishaps = [];

before(async () => {
  copyFileSync(new URL("banks.ptx", import.meta.url), join(folder, "banks.ptx"));
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] });
  page = await browser.newPage();
  page.on("pageerror", (error) => mishaps.push(error.stack));
  page.on("console", (message) => message.type() === "error" && mishaps.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || mishaps.push(request.url()));
});
afterEach(() => assert.deepEqual(mishaps.splice(0), []));
after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

async function explore(line, { status = 0, width = 1440, colorScheme = "light" } = {}) {
  rmSync(file, { force: true });
  let exit = 0;
  try {
    const words = ["explore", ...line.split(" "), "--output", file];
    execFileSync(process.env.WARPLAB, words, { cwd: folder, stdio: "pipe" });
  } catch (error) {
    exit = error.status;
  }
  assert.equal(exit, status);
  await page.setViewportSize({ width, height: 900 });
  await page.emulateMedia({ colorScheme });
  await page.goto(pathToFileURL(file).href);
}

async function says(selector, ...phrases) {
  const text = (await page.innerText(selector)).replace(/\s+/g, " ");
  for (const phrase of phrases) assert.ok(text.includes(phrase), `"${phrase}" is not in: ${text}`);
}

async function press(selector, ...keys) {
  await page.focus(selector);
  for (const key of keys) await page.keyboard.press(key);
}

/** Clicks a cell of a canvas that shows so many columns and rows, centred within a margin of 5. */
async function clickCell(selector, [x, y], [columns, rows]) {
  const { width, height } = await page.locator(selector).boundingBox();
  const cell = Math.min((width - 10) / columns, (height - 10) / rows);
  const position = {
    x: width / 2 + (x + 0.5 - columns / 2) * cell,
    y: height / 2 + (y + 0.5 - rows / 2) * cell,
  };
  await page.click(selector, { position });
}

test("a click gives a thread's indices and elements, or says that it is idle", async () => {
  await explore("grayscale");
  await says("header", "grayscale", "matches the CPU", "5,120 threads", "408 idle");
  await says("#grid-panel", "4 × 5 blocks", "Laid over gray");
  await clickCell("#grid", [24, 40], [64, 80]);
  await clickCell("#block", [3, 5], [16, 16]);
  await says("#block-title", "Block (1,2,0)");
  await says("#thread-panel", "x 1 × 16 + 3 = 19", "y 2 × 16 + 5 = 37", "lane 19 of warp 2");
  await says("#accesses", "reads rgb[(37, 19)]", "writes gray[(37, 19)]");
  await clickCell("#grid", [40, 78], [64, 80]);
  await says("#thread-note", "Idle");
  await clickCell("#array-1", [56, 8], [62, 76]);
  await says("#block-title", "Block (3,0,0)");
  await says("footer", "Every block was recorded");
});

test("the keyboard reaches blocks, threads and steps, in three dimensions", async () => {
  await explore("volume_stencil --size 8x8x8 --block 4,4,2");
  const reached = [];
  for (let tabs = 0; tabs < 5; tabs++) {
    await page.keyboard.press("Tab");
    reached.push(await page.evaluate(() => document.activeElement.id));
  }
  assert.deepEqual(reached, ["theme", "slice", "grid", "block", "accesses"]);
  await press("#grid", "Home", "ArrowRight", "PageDown");
  await press("#block", "Home", "ArrowDown", "PageDown");
  await says("#indices", "x 1 × 4 + 0 = 4", "y 0 × 4 + 1 = 1", "z 1 × 2 + 1 = 3");
  await press("#slice", "ArrowRight");
  await says("#indices", "z 2 × 2 + 0 = 4");
  await press("#slice", "ArrowLeft");
  await press("#accesses", "End");
  await says("#accesses [aria-selected=true]", "writes smoothed[(3, 1, 4)]");
  await press("#step", "Home");
  await says("#warp-title", "step 1 of");
});

test("a warp's request is drawn with the sectors that the simulator counts", async () => {
  await explore("matmul_naive --size 32 --block 1,32");
  await says("#warp-cost", "32 sectors, where 4 would do");
  assert.equal(await page.locator(".sector").count(), 32);
  await says("#costs-most", "uncoalesced");
  await explore("vector_add --size 100 --block 64");
  await says("#warp-cost", "4 sectors: the fewest possible");
  assert.equal(await page.locator(".sector").count(), 4);
  await press("#grid", "End");
  await press("#block", "End");
  await says("#warp-cost", "4 lanes", "1 sector");
  assert.equal(await page.locator(".lane.resting").count(), 28);
});

test("bank conflicts are drawn with the passes that the simulator counts", async () => {
  const rows = () =>
    page.$$eval(".word", (words) => new Set(words.map((word) => word.getAttribute("y"))).size);
  await explore(BANKS);
  await says("#warp-cost", "32 passes, where 1 would do", "32-way");
  assert.equal(await rows(), 32);
  await says("#source .current", "992 (32-way)", "ld.shared.u32");
  await page.click("#later");
  await says("#warp-cost", "8 passes, where 4 would do");
  assert.equal(await rows(), 8);
  await press("#step", "Home");
  await says("#warp-cost", "1 pass: no bank conflict");
  assert.equal(await rows(), 1);
});

test("shared memory is followed from barrier to barrier", async () => {
  await explore(BANKS);
  await press("#phase-0", "Enter");
  await says("#shared-panel", "from the start to the barrier at line 17", "1,024 written, 0 read");
  await press("#shared canvas", "End", "ArrowLeft");
  await says("#cell", "tile[1022] = 1022: written by thread (30,31,0)");
  await press("#phase-1", "Enter");
  await says("#cell", "tile[1022] = 1022: read by thread (31,30,0)");
  assert.equal(await page.evaluate(() => document.activeElement.id), "phase-1");
  await explore("matmul_tiled --size 32");
  await says("#shared-panel", "Stretch 1 of 5", "tile_a", "rows of 16");
});

test("source text stays text", async () => {
  await explore(BANKS);
  await says("#source", `</script><img src=x onerror="document.title='markup'"> <!-- /*{data}*/`);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.title(), "columns · warplab explore");
});

test("a finding stands at its line and leads to its thread", async () => {
  await explore("banks.ptx columns out:u32:1000:to.npy --block 32,32", { status: 1 });
  await says("#verdict", "failed");
  await says("#source .remark", "out-of-bounds");
  await press("#block", "Home");
  await page.click("#finding-0-0");
  await says("#thread-panel", "Thread (8,31,0)", "A finding names this thread");
});

test("a million threads make a small page that says what it sampled", async () => {
  await explore("grayscale --size 1000x1000");
  assert.ok(statSync(file).size < 5e6);
  await says("footer", "Sampled", "of 3,969 blocks");
  await press("#grid", "End");
  await says("#block-caption", "192 idle");
  await press("#grid", "Home", "ArrowRight");
  await says("#thread-note", "not in the sample", "--block-idx 1,0,0");
  await page.selectOption("#recorded", "0");
  await page.check("#zoom");
  await says("#accesses", "writes gray[");
});

test("each launch has its tab, with or without the checks", async () => {
  await explore("grayscale blur --size 8 --no-check");
  await press("#launch-2", "Enter");
  await says("h1", "blur");
  await says("#source-panel", "Nothing was counted", "fn blur");
});

test("it follows a dark theme, can leave it, and fits a phone", async () => {
  const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]);
  await explore("matmul_tiled --size 20", { width: 380, colorScheme: "dark" });
  assert.ok((await ground()) < 50);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await page.click("#theme");
  assert.ok((await ground()) > 200);
});
