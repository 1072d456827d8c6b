import assert from "node:assert/strict";
import test from "node:test";
import { pathToFileURL } from "node:url";

import { open, photograph } from "./browser.js";
import { DEMO, serve, writeReport } from "./programs.js";
import { MARKUP, shopSpans, traceId, writeTraces } from "./traces.js";

const plain = (text) => text.replace(/\s+/g, " ").trim();
const details = (page) => page.getByRole("complementary", { name: "Selected span" });
const selectedRow = (page) => page.getByRole("row", { selected: true });
const rowTexts = async (page) => (await page.locator(".span-row").allInnerTexts()).map(plain);

async function selects(page, title) {
  await details(page).getByRole("heading", { name: title, exact: true }).waitFor();
  return plain(await details(page).innerText());
}

/** One request with a fork, repeats, a failure, a wait, background work and a skewed clock. */
function checkoutSpans() {
  const span = (id, parent, service, name, startMs, endMs, more) => {
    return { trace: 1, id, parent, service, name, startMs, endMs, ...more };
  };
  const failure = { status: { code: 2, message: `no stock${MARKUP}` } };
  const lock = {
    "pythia.wait": "lock",
    "blocked_by.name": "reaper",
    "blocked_by.trace_id": traceId(2),
  };
  return [
    span(1, 0, "shop", "POST /checkout", 0, 100),
    span(2, 1, "shop", "price", 2, 50, { attributes: { ["__proto__"]: MARKUP } }),
    span(3, 2, "shop", "(lock in futex)", 10, 45, { attributes: lock }),
    span(13, 2, "shop", "(cpu)", 45, 45.5, { attributes: { "pythia.wait": "cpu" } }),
    span(14, 1, "shop", "(cpu)", 55.1, 55.2, { attributes: { "pythia.wait": "cpu" } }),
    span(4, 1, "stock", `reserve${MARKUP}`, 3, 20, { otlp: failure }),
    ...[0, 1, 2, 3, 4].map((n) => span(5 + n, 1, "db", `GET /items/${n}`, 52 + 4 * n, 55 + 4 * n)),
    span(10, 1, "shop", "charge", 75, 95, { otlp: { kind: 3 } }),
    span(11, 10, "bank", "pay", 577, 593, { otlp: { kind: 2 } }),
    span(12, 1, "mail", "send receipt", 96, 120, { otlp: { kind: 5 } }),
    { ...span(1, 0, "shop", "reap", 5, 46), trace: 2 },
  ];
}

test("a server's waterfall has the path, slack, repeats, failures, waits and clocks", async (t) => {
  const server = await serve(t);
  await server.send(writeTraces(checkoutSpans()));
  const page = await open(t, server.address, { expected: /404/ });
  await page.goto(server.address.replace(/#.*/, "#/trace?id=ff"));
  await page.getByText("No such trace is stored").waitFor();
  await page.goto(server.address.replace(/#.*/, "#/trace?id=1"));
  await selects(page, "POST /checkout");
  assert.deepEqual(await rowTexts(page), [
    "shop POST /checkout 100 ms critical",
    "price 48 ms critical",
    "(lock in futex) 35 ms critical",
    plain(`stock reserve${MARKUP} error 17 ms 30 ms`),
    "db 5 × GET /items/{id} 15 ms critical",
    "charge 20 ms critical",
    "bank pay shifted 16 ms critical",
    "mail send receipt async 24 ms detached",
  ]);
  await photograph(page, "trace-kinds");

  await page.getByRole("button", { name: "1 span" }).click();
  assert.ok((await selects(page, plain(`reserve${MARKUP}`))).includes(plain(`no stock${MARKUP}`)));
  await page.getByRole("row", { name: "bank pay" }).click();
  assert.match(await selects(page, "pay"), /Clock corrected by −500 ms/);
  await page.getByRole("row", { name: "price" }).click();
  const price = await selects(page, "price");
  assert.match(price, /Its thread lock 35 ms, cpu 500 µs Blocked by reaper, for 35 ms/);
  assert.ok(price.includes(plain(`__proto__ ${MARKUP}`)));
  assert.equal(await page.locator("img").count(), 0);
  await page.getByRole("button", { name: "Brief states" }).click();
  await page.getByRole("row", { name: "(cpu)" }).waitFor();
  await page.getByRole("link", { name: "See its request" }).click();
  await selects(page, "reap");
});

test("keys fold, find and zoom, the address keeps it, and the graph has the same", async (t) => {
  const page = await open(t, writeReport("path", "--trace", "1", writeTraces(checkoutSpans())));
  await selects(page, "POST /checkout");
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("ArrowDown", "ArrowLeft", "ArrowDown");
  await details(page).getByText("no stock").waitFor();
  await press("ArrowDown");
  assert.match(await selects(page, "5 × GET /items/{id}"), /Calls 5 Their sum 15 ms/);
  await press("ArrowRight", "ArrowRight", "z");
  await page.waitForURL(/span=0+5&zoom=51850_55150/);
  await press("/", ..."items/3", "Enter");
  await page.waitForURL(/find=items%2F3&.*span=0+8/);
  await page.reload();
  await selects(page, "GET /items/3");
  assert.equal(await page.locator(".tick").first().textContent(), "52\u00a0ms");
  await page.getByText("1 of 1 found").waitFor();

  await page.getByRole("button", { name: "Graph" }).click();
  await page.getByRole("button", { name: "5 × GET /items/{id}", pressed: true }).waitFor();
  const countOf = (selector) => page.locator(`.flow ${selector}`).count();
  const kinds = [".step", ".step.critical", ".arrow.critical", ".arrow.whole", ".arrow.unawaited"];
  assert.deepEqual(await Promise.all(kinds.map(countOf)), [7, 5, 4, 2, 1]);
  await photograph(page, "trace-graph");
});

test("parallel repeats count once, and long background work does not dwarf them", async (t) => {
  const span = (id, name, startMs, endMs, otlp) => {
    return { trace: 1, id, parent: id > 1 ? 1 : 0, service: "shop", name, startMs, endMs, otlp };
  };
  const spans = [
    span(1, "GET /", 0, 30),
    ...[1, 2, 11, 12].map((start, index) => span(2 + index, "fetch", start, start + 10)),
    span(6, "audit", 0.5, 15),
    span(7, "index", 5000, 9000, { kind: 5 }),
  ];
  const page = await open(t, writeReport("path", writeTraces(spans)));
  await selects(page, "GET /");
  assert.ok((await rowTexts(page)).includes("4 × fetch 2 at once 21 ms critical"));
  assert.equal(plain(await page.locator(".tick").last().innerText()), "25 ms");
  await page.getByRole("button", { name: "Graph" }).click();
  await page.locator(".flow circle").waitFor();
});

test("the demo's example opens on the span at fault", async (t) => {
  const page = await open(t, pathToFileURL(DEMO.report).href);
  await page.getByRole("link", { name: "Example trace" }).first().click();
  assert.match(await selectedRow(page).innerText(), /wait for build semaphore\s+at fault/);
  await page.getByText(/Here it has .* of the critical path/).waitFor();
  await photograph(page, "trace-demo");
});

for (const [shape, parentOf] of Object.entries({ wide: () => 1, deep: (id) => id - 1 })) {
  test(`a ${shape} trace of 20,000 spans has rows only for those in view`, async (t) => {
    const spans = Array.from({ length: 20_000 }, (_, index) => {
      const [id, name] = [index + 1, `step ${"abcdefg"[index % 7]}`];
      const times = { startMs: index, endMs: 50_000 - index };
      return { trace: 1, id, parent: index && parentOf(id), service: "job", name, ...times };
    });
    const page = await open(t, writeReport("path", writeTraces(spans)));
    await selects(page, "step a");
    await page.keyboard.press("End");
    await page.waitForURL(/span=0+4e20/);
    const { y, height } = await selectedRow(page).boundingBox();
    assert.ok(y > 0 && y + height < page.viewportSize().height);
    assert.ok((await rowTexts(page)).length < 100);
    await page.getByRole("button", { name: "Graph" }).click();
    await page.getByText("leaves out 19,880").waitFor();
  });
}

test("each request of one trace can be chosen", async (t) => {
  const report = writeReport("path", "--service", "db", writeTraces(checkoutSpans()));
  const page = await open(t, `${report}#/traces`);
  await page.getByRole("link", { name: "db GET /items/{id}" }).first().click();
  await selects(page, "GET /items/4");
  await page.getByLabel("This trace has 5 requests").selectOption({ index: 1 });
  await selects(page, "GET /items/1");
});

test("a search finds the same in a report as on a server", async (t) => {
  const spans = shopSpans({ requests: 150, suffix: MARKUP });
  const file = writeTraces(spans);
  const server = await serve(t);
  await server.send(file);
  const rows = (span) => span.attributes?.[`rows${MARKUP}`];
  const slow = spans.filter((span) => span.endMs - span.startMs > 40 && span.id === 1);
  const wanted = slow
    .filter((span) => span.attributes.region.startsWith("r1"))
    .sort((a, b) => b.endMs - b.startMs - (a.endMs - a.startMs));
  const query = spans.find((span) => span.trace === wanted[0].trace && rows(span));

  for (const address of [server.address, writeReport("analyze", file)]) {
    const page = await open(t, address, { expected: /400/ });
    await page.getByText("in 150 traces").waitFor();
    await page.getByRole("link", { name: "Traces", exact: true }).click();
    await page.getByRole("link", { name: "Next page" }).click();
    await page.getByTitle(traceId(1)).waitFor();
    assert.equal(await page.locator("tbody tr").count(), 50);

    await page.getByLabel("At least").fill("40");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText("unit").waitFor();
    await page.getByLabel("At least").fill("40ms");
    await page.getByLabel("Where").fill("region=r1*");
    await page.getByLabel("Order").selectOption("slowest");
    await page.getByTitle(traceId(wanted[0].trace)).waitFor();
    assert.deepEqual(
      await page.locator("tbody code").evaluateAll((ids) => ids.map((id) => id.title)),
      wanted.map((span) => traceId(span.trace)),
    );
    await photograph(page, "search");

    await page.getByLabel("Trace id").fill(query.trace.toString(16).toUpperCase());
    await page.keyboard.press("Enter");
    await page.getByRole("row", { name: "SELECT items" }).click();
    await details(page)
      .getByText(String(rows(query)), { exact: true })
      .waitFor();
  }
});

test("a report with no room for all keeps the example and the slowest, and says so", async (t) => {
  const spans = shopSpans({ requests: 4100 });
  const lengthOf = (span) => span.endMs - span.startMs;
  const roots = spans.filter((span) => span.id === 1).sort((a, b) => lengthOf(b) - lengthOf(a));
  const report = writeReport("analyze", writeTraces(spans));
  const page = await open(t, report);
  await page.getByRole("link", { name: "Example trace" }).click();
  await selects(page, "SELECT items");
  await page.goto(`${report}#/traces?order=slowest`);
  await page.getByText("room for 4,000 of the 4,100 requests").waitFor();
  assert.equal(
    await page.locator("tbody code").first().getAttribute("title"),
    traceId(roots[0].trace),
  );
  await page.goto(`${report}#/trace?id=fffff`);
  await page.getByText("pythia path INPUT --trace fffff").waitFor();
});
