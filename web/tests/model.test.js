import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import test from "node:test";
import { pathToFileURL } from "node:url";

import { open, photograph } from "./browser.js";
import { DEMO, scratchPath, serve, writeReport } from "./programs.js";
import { MARKUP, shopSpans, writeTraces } from "./traces.js";

const card = (page, name) => page.getByRole("region", { name, exact: true });
const graph = (page) => card(page, "What waits for what");
const prediction = (page, text) => card(page, "What if").getByRole("status").getByText(text);
const relations = (page) => graph(page).getByRole("listitem").allTextContents();

/** Requests of a page that are made of `calls`: [name, start, end], in milliseconds. */
function pageSpans(callsOf, { requests = 200, suffix = "" } = {}) {
  return Array.from({ length: requests }).flatMap((_, index) => {
    const calls = callsOf(index);
    const root = ["GET /page", 0, Math.max(...calls.map(([, , end]) => end))];
    return [root, ...calls].map(([name, start, end], position) => ({
      trace: 5000 + index,
      id: position + 1,
      parent: position && 1,
      service: "web",
      name: name + suffix,
      startMs: index * 1000 + start,
      endMs: index * 1000 + end,
    }));
  });
}

/** 30 ms on average for the stock, beside 10 ms for the prices, and then 10 ms. */
function forkAndJoin(index) {
  const stocked = index % 2 ? 28 : 32;
  return [
    ["stock", 0, stocked],
    ["prices", 0, 10],
    ["layout", stocked, stocked + 10],
  ];
}

test("a report of model opens with its what-if, and holds others", async (t) => {
  const traces = writeTraces(pageSpans(forkAndJoin, { suffix: MARKUP }));
  const page = await open(t, writeReport("model", traces, "--what-if", `web:layout${MARKUP}=+5ms`));
  await page.getByRole("heading", { name: "75% of the critical path is in web:stock" }).waitFor();
  await prediction(page, /5\sms longer, the mean latency would go from 40\sms to 45\sms/).waitFor();
  assert.ok(
    (await relations(page)).includes(
      `web:prices${MARKUP} is presumed to happen before web:layout${MARKUP}`,
    ),
  );
  const boxOf = (name) => graph(page).getByRole("button", { name }).boundingBox();
  const [stock, layout] = [await boxOf("stock"), await boxOf("layout")];
  assert.ok(stock.y + stock.height < layout.y);
  const prices = card(page, "Segments and their slack").getByRole("row", { name: "prices" });
  assert.match(await prices.innerText(), /0%\s+10\sms\s+20\sms/);
  assert.equal(await page.locator("img").count(), 0);

  await page.getByRole("button", { name: "0×", exact: true }).click();
  await prediction(page, /stock.* took no time.* from 40\sms to 20\sms \(−50%\)/s).waitFor();
  await graph(page).getByRole("button", { name: "prices" }).press("Enter");
  await prediction(page, /prices.* would stay at 40\sms/s).waitFor();
  await page.getByRole("button", { name: "4×" }).click();
  await page.reload();
  await prediction(page, /prices.* 4 times as long.* to 50\sms/s).waitFor();
});

test("a server predicts any change, for one type of request or for all", async (t) => {
  const server = await serve(t);
  await server.send(writeTraces([...pageSpans(forkAndJoin), ...shopSpans({ requests: 100 })]));
  const page = await open(t, server.address, { expected: /400/ });
  await page.getByText("in 300 traces").waitFor();
  await page.getByRole("link", { name: "Model" }).click();
  await prediction(page, /stock took half as long.* from 40\sms to 25\sms/).waitFor();

  const field = page.getByLabel("Another factor, or a time to add");
  await page.getByRole("combobox", { name: "Segment" }).selectOption("web:prices");
  await field.fill("+25 ms");
  await field.press("Enter");
  await prediction(page, /prices took 25\sms longer.* to 45\sms/).waitFor();
  assert.ok(await field.evaluate((input) => input === document.activeElement));
  await photograph(page, "model");
  await field.fill("soon");
  await field.press("Enter");
  await page.getByRole("alert").getByText("expected SEGMENT=+100ms").waitFor();

  await page.getByRole("combobox", { name: "Requests" }).selectOption("");
  await page.getByText("Learned from 300 requests").waitFor();
});

test("a dropped file gets the predictions that its report lacks", async (t) => {
  const page = await open(t, (await serve(t)).address);
  await page.getByRole("link", { name: "Model" }).click();
  await page.getByRole("link", { name: "See how to send some" }).click();
  const traces = writeTraces([...pageSpans(forkAndJoin), ...shopSpans({ requests: 100 })]);
  await page.locator("input[type=file]").setInputFiles(traces);
  await page.getByText("in 300 traces").waitFor();
  await page.getByRole("link", { name: "Model" }).click();
  await page.getByLabel("Another factor, or a time to add").fill("-5ms");
  await page.keyboard.press("Enter");
  await prediction(page, /stock took 5\sms less.* from 40\sms to 35\sms/).waitFor();
});

test("of hundreds of segments, the most critical are drawn, and stay connected", async (t) => {
  const nameOf = (step) =>
    `step ${String.fromCharCode(97 + Math.floor(step / 20), 97 + (step % 20))}`;
  const startOf = (step) => step + 2 * Math.ceil(step / 10);
  const chain = () =>
    Array.from({ length: 300 }, (_, step) => [nameOf(step), startOf(step), startOf(step + 1)]);
  const traces = writeTraces([
    ...pageSpans(chain, { requests: 30 }),
    ...shopSpans({ requests: 20 }),
  ]);
  const page = await open(t, `${writeReport("analyze", traces)}#/model`);
  const boxes = graph(page).getByRole("button", { name: "on the path" });
  await boxes.nth(29).waitFor();
  const drawn = await relations(page);
  assert.equal(drawn.length, 29);
  assert.ok(drawn.includes("web:step aa leads, through hidden segments, to web:step ak"));
  await graph(page).getByRole("button", { name: "300", exact: true }).click();
  await boxes.nth(299).click();
  await page.getByText("pythia model INPUT --what-if 'web:step").waitFor();

  await page.getByRole("combobox", { name: "Requests" }).selectOption("shop GET /cart");
  await page.getByRole("heading", { name: "is in db:SELECT items" }).waitFor();
});

/** Two tasks take a lock in either order, and then four items pass through two stages. */
function writeEventLog() {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const rows = ["request,timestamp,task,event,item"];
  for (let request = 0; request < 400; request++) {
    const run = (task, after, item = "") => {
      const start = after + 0.00001 + random() / 1e5;
      const end = start + 0.002 + random() / 100;
      rows.push(`r${request},${start.toFixed(6)},${task},begin,${item}`);
      rows.push(`r${request},${end.toFixed(6)},${task},end,${item}`);
      return end;
    };
    const [first, second] = random() < 0.5 ? ["__proto__", "audit"] : ["audit", "__proto__"];
    let read = run(second, run(first, 1_700_000_000 + request));
    let sent = read;
    for (const item of "abcd") {
      read = run("read", read, item);
      sent = run("send", Math.max(read, sent), item);
    }
  }
  const path = scratchPath("events.csv");
  writeFileSync(path, `${rows.join("\n")}\n`);
  return path;
}

test("an event log has a model with locks and pipelines, and nothing else", async (t) => {
  const page = await open(t, writeReport("model", writeEventLog()));
  await prediction(page, "half as long").waitFor();
  await photograph(page, "model-log");
  const drawn = (await relations(page)).join("\n");
  assert.match(drawn, /^__proto__:begin->end never overlaps audit:begin->end$/m);
  assert.match(drawn, /^read:begin->end is pipelined into send:begin->end$/m);
  await page.getByRole("link", { name: "Findings" }).click();
  await page.getByText("holds only its model").waitFor();
  await page.getByRole("link", { name: "Compare" }).click();
  await page.getByRole("heading", { name: "There are no requests to compare" }).waitFor();
});

test("the demo has a model", async (t) => {
  const page = await open(t, `${pathToFileURL(DEMO.report).href}#/model`, { colorScheme: "dark" });
  await prediction(page, /half as long, the mean latency would go from .*\(−\d/).waitFor();
  assert.ok((await relations(page)).some((relation) => relation.includes("begins with")));
  await photograph(page, "model-dark");
});
