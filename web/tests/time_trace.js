// Usage: node time_trace.js ROUNDS REPORT...
//
// For bench/page.py. Prints, for each round and report, when the first rows were painted and how
// long each frame took while they were scrolled.
import { pathToFileURL } from "node:url";

import { launch } from "./chromium.js";

const FRAMES = 180;
const STEP_PX = 200;

/** Runs in the page, before its own script. A task after a frame's callbacks follows its paint. */
function watchForRows() {
  window.rowsPainted = new Promise((resolve) => {
    const look = () =>
      document.querySelector(".span-row")
        ? setTimeout(() => resolve(performance.now()))
        : requestAnimationFrame(look);
    look();
  });
}

/** Runs in the page. It turns round at either end. */
async function scrollRows({ frames, stepPx }) {
  const frame = () => new Promise(requestAnimationFrame);
  const rows = document.querySelector(".waterfall");
  const times = [];
  for (let last = await frame(); times.length < frames; last += times.at(-1)) {
    const before = rows.scrollTop;
    rows.scrollTop += stepPx;
    if (rows.scrollTop === before) stepPx = -stepPx;
    times.push((await frame()) - last);
  }
  return times;
}

async function measure(browser, report) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
  await page.addInitScript(watchForRows);
  await page.goto(pathToFileURL(report).href);
  const openMs = await page.evaluate(() => window.rowsPainted);
  await page.getByRole("button", { name: "Expand all" }).click();
  const rows = Number(await page.getByRole("treegrid").getAttribute("aria-rowcount"));
  const frameMs = await page.evaluate(scrollRows, { frames: FRAMES, stepPx: STEP_PX });
  await page.close();
  return { report, rows, open_ms: openMs, frame_ms: frameMs };
}

const [rounds, ...reports] = process.argv.slice(2);
const browser = await launch("chromium");
try {
  for (let round = 0; round < Number(rounds); round++) {
    for (const report of reports) console.log(JSON.stringify(await measure(browser, report)));
  }
} finally {
  await browser.close();
}
