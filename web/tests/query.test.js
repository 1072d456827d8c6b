import assert from "node:assert/strict";
import test from "node:test";

import { open, photograph } from "./browser.js";
import { DEMO, serve, writeReport } from "./programs.js";
import { MARKUP, shopSpans, writeTraces } from "./traces.js";

const result = (page) => page.getByRole("region", { name: "Result" });
const cells = (page) => result(page).getByRole("cell").allTextContents();

async function take(page, typed, offer) {
  await page.keyboard.type(typed);
  await page.getByRole("option", { name: offer, selected: true }).waitFor();
  await page.keyboard.press("Tab");
}

test("the editor completes points and fields, and the result follows the server", async (t) => {
  const server = await serve(t);
  const spans = shopSpans({ requests: 90 });
  await server.send(writeTraces(spans.filter((span) => span.trace <= 30)));
  const page = await open(t, server.address, { expected: /400/ });
  await page.getByRole("link", { name: "Query" }).click();
  await page.getByRole("link", { name: "SELECT items" }).waitFor();

  await page.getByRole("textbox", { name: "Query" }).focus();
  await take(page, "From q In items", "SELECT items");
  await take(page, "\nJoin r In Fi", "First(");
  await take(page, "GET", "GET /cart");
  await take(page, ") On r -> q\nGroupBy r.reg", "region");
  await page.keyboard.type("\nSelect r.region, COUNT, MAX(q.");
  await page.getByRole("option", { name: "rows" }).waitFor();
  await take(page, "dur", "duration");
  await page.keyboard.type(")");
  await page.keyboard.press("Control+Enter");
  await result(page)
    .getByRole("row", { name: /^r2 10 [\d.]+\sms/ })
    .waitFor();
  assert.match(page.url(), /#\/query\?text=From/);

  await server.send(writeTraces(spans.filter((span) => span.trace > 30)));
  await result(page)
    .getByRole("row", { name: /^r2 30 / })
    .waitFor();
  await page.getByRole("img", { name: "MAX(q.duration) over time" }).waitFor();
  await page.keyboard.type(", SUM(q.");
  await photograph(page, "query");

  await page.keyboard.type("rwos)");
  await page.keyboard.press("Control+Enter");
  await page.getByRole("alert").getByText("did you mean rows?").waitFor();
});

test("a report of a query has its rows, with markup as text", async (t) => {
  const traces = writeTraces(shopSpans({ requests: 30, suffix: MARKUP }));
  const text = 'From r In "GET*" GroupBy r.region Select r.region, COUNT';
  const page = await open(t, writeReport("query", text, traces));
  await result(page).waitFor();
  assert.deepEqual((await cells(page)).slice(0, 2), [`r0${MARKUP}`, "10"]);
  assert.equal(await page.locator("img").count(), 0);
});

test("reports of points and of doctor open with their lists", async (t) => {
  const page = await open(t, writeReport("points", DEMO.traces));
  await page.getByLabel("Find a trace point").fill("semaphore");
  await page.getByRole("row", { name: /wait for build semaphore.*queue_length/ }).waitFor();
  const checks = await open(t, writeReport("doctor"));
  await checks.getByRole("heading", { name: "Programs on this host" }).waitFor();
  await checks.getByRole("rowheader", { name: "ptrace" }).waitFor();
});
