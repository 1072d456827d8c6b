import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import test from "node:test";
import { pathToFileURL } from "node:url";

import { open, photograph } from "./browser.js";
import { DEMO, scratchPath, serve, writeReport } from "./programs.js";
import { MARKUP, shopSpans, writeTraces } from "./traces.js";

const card = (page, name) => page.getByRole("region", { name, exact: true });
const selection = (page) => card(page, "The selection against the rest");

async function rowsOf(parent) {
  await parent.locator("tbody tr").first().waitFor();
  const texts = (rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.textContent.replace(/ +$/, "")));
  return parent.locator("tbody tr").evaluateAll(texts);
}

function milliseconds(text) {
  const [number, unit] = text.replace("−", "-").split("\u00a0");
  return Number(number) * { s: 1e3, ms: 1, µs: 1e-3, ns: 1e-6 }[unit];
}

async function openEvidence(t, address, options) {
  const page = await open(t, address, options);
  await page.getByRole("link", { name: "See the evidence" }).first().click();
  await card(page, "Critical path").waitFor();
  return page;
}

async function dragOverUpperHalf(page) {
  const { x, y, width } = await page.getByRole("application").boundingBox();
  await page.mouse.move(x + width * 0.51, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + width + 30, y + 20);
  await page.mouse.up();
}

test("a report shows a finding's path, variable and split, and compares a range", async (t) => {
  const spans = shopSpans({ suffix: MARKUP });
  const slowCount = spans.filter(
    ({ id, startMs, endMs }) => id === 3 && endMs - startMs > 40,
  ).length;
  const page = await openEvidence(t, writeReport("analyze", writeTraces(spans)));

  const path = await rowsOf(card(page, "Critical path"));
  const calls = path.filter(([name]) => !name.includes("GET /cart"));
  assert.deepEqual(
    calls.map(([name]) => name.split(MARKUP)[1]),
    [": check session", ": SELECT items", ": render"],
  );
  assert.match(calls[1].join("|"), /the finding\|.*\|100%$/);
  const [whole, fast] = await rowsOf(card(page, "Before and after the split"));
  assert.deepEqual([whole[2], fast[0], fast[2]], ["400", "0 to 20", String(400 - slowCount)]);
  assert.ok(whole[4] > 1 && fast[4] < 0.1, "the split lowers the CoV");

  await dragOverUpperHalf(page);
  await page.getByText(`Selected: ${slowCount} requests`).waitFor();
  await page.reload();
  const gaps = await rowsOf(page.getByRole("table", { name: "Places that hold the gap" }));
  const total = milliseconds(gaps.pop()[3]);
  assert.match(gaps[0][0], /SELECT items/);
  assert.ok(Math.abs(gaps.reduce((sum, row) => sum + milliseconds(row[3]), 0) - total) < 0.2);
  assert.ok(total > 55 && total < 68, "about 490 more rows, at 1/8 ms each");
  const [rows, ...others] = await rowsOf(
    page.getByRole("table", { name: "Variables that differ" }),
  );
  assert.deepEqual([rows[0], others], [`rows${MARKUP}`, []]);
  assert.ok(parseInt(rows[1]) >= 400 && parseInt(rows[2]) <= 20);

  await page.getByRole("combobox", { name: "Variable" }).selectOption("region");
  await card(page, "Variable against latency").getByRole("table").waitFor();
  const regions = await rowsOf(card(page, "Variable against latency"));
  assert.deepEqual(regions.map((row) => row[2]).sort(), ["133", "133", "134"]);
  assert.equal(await page.locator("img").count(), 0);
});

test("on a server, a range chosen by keyboard outlasts new requests", async (t) => {
  const config = scratchPath("config.yaml");
  writeFileSync(config, "expectations:\n  - by: region\n");
  const server = await serve(t, "--config", config);
  const spans = shopSpans({ requests: 900 });
  await server.send(writeTraces(spans.filter(({ trace }) => trace <= 600)));
  const page = await open(t, server.address);
  await page.getByRole("link", { name: "shop GET /cart [region=r0]", exact: true }).click();
  const requests = (count) => page.locator("dd").getByText(String(count), { exact: true });
  await requests(200).waitFor();

  const brush = page.getByRole("application");
  await brush.press("End");
  await selection(page).waitFor();
  for (let presses = 0; presses < 3; presses++) {
    const before = await selection(page).locator("header").textContent();
    await brush.press("Shift+ArrowLeft");
    await selection(page).locator("header", { hasNotText: before }).waitFor();
  }
  const address = page.url();
  await server.send(writeTraces(spans.filter(({ trace }) => trace > 600)));
  await requests(300).waitFor();
  assert.equal(page.url(), address);
  assert.match((await rowsOf(selection(page)))[0][0], /SELECT items/);
  const search = await page.getByRole("link", { name: "Search this range" }).getAttribute("href");
  assert.match(search, /group=shop\+GET\+%2Fcart&min_duration=[\d.]+ms$/);
  await page.keyboard.press("Escape");
  await selection(page).waitFor({ state: "detached" });
});

test("the demo's evidence leads to its semaphore, and on to a trace", async (t) => {
  const page = await openEvidence(t, pathToFileURL(DEMO.report).href);
  const path = await rowsOf(card(page, "Critical path"));
  const blamed = path.find(([name]) => name.includes("the finding"));
  assert.match(blamed[0], /wait for build semaphore/);
  const callers = path.filter(([name]) => name.includes("nova-compute: rpc handler"));
  assert.ok(callers.every((row) => parseFloat(row[3].replace("−", "-")) < parseFloat(blamed[3])));
  assert.match(await card(page, "Variable against latency").innerText(), /queue_length/);
  await page.getByRole("button", { name: "Slowest 5%" }).click();
  assert.match((await rowsOf(selection(page)))[0][0], /wait for build semaphore/);
  await photograph(page, "group");
  await selection(page).getByRole("link", { name: "A trace of" }).first().click();
  await page.waitForURL(/#\/trace\?/);
  await page.getByText("wait for build semaphore").first().waitFor();
});
