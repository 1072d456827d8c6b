import assert from "node:assert/strict";
import test from "node:test";
import { pathToFileURL } from "node:url";

import { open, photograph } from "./browser.js";
import { DEMO, serve, writeReport } from "./programs.js";
import { MARKUP, shopSpans, traceId, writeTraces } from "./traces.js";

const card = (page, name) => page.getByRole("region", { name, exact: true });
const flame = (page, name) => card(page, "Differential flame graph").getByRole("button", { name });
const headline = (page, name) => page.getByRole("heading", { level: 1, name });
const widthOf = async (locator) => (await locator.boundingBox()).width;

/** A call within the first millisecond of a request's rendering. */
function callWithin(render, name) {
  return { ...render, id: 5, parent: render.id, name, endMs: render.startMs + 1 };
}

/** Two versions of the shop: the later has a slower query, and has dropped a call. */
function versions() {
  const before = shopSpans({ suffix: MARKUP }).map((span) => ({
    ...span,
    trace: span.trace + 1000,
  }));
  const cached = before.filter(({ id }) => id === 4).map((span) => callWithin(span, "read cache"));
  const after = shopSpans({ suffix: MARKUP, queryMs: 24 });
  return [writeTraces([...before, ...cached], "old.jsonl"), writeTraces(after, "new.jsonl")];
}

/** The seventh request alone takes a turn of its own. */
function shopWithOddRequest() {
  const spans = shopSpans();
  const render = spans.find(({ trace, id }) => trace === 7 && id === 4);
  return writeTraces([...spans, callWithin(render, "rebuild templates")]);
}

test("a report of compare opens with the gap, its place and its patterns", async (t) => {
  const page = await open(t, writeReport("compare", ...versions()));
  await headline(page, /^Requests take 20\sms longer than before$/).waitFor();
  assert.ok((await card(page, "Why").textContent()).includes(`SELECT items${MARKUP}`));
  assert.match(
    await card(page, "The two sides").innerText(),
    /\sold\.jsonl[^]*\snew\.jsonl[^]*400\s+400/,
  );
  assert.match(await card(page, "The calls differ").innerText(), /missing[^]*read cache/);
  assert.equal(await page.locator("img").count(), 0);

  const dropped = page.getByRole("rowgroup", { name: "Only in “before”" });
  assert.match(await dropped.innerText(), /read cache[^]*100%\s+0%/);
  await dropped.getByRole("link", { name: "Example" }).click();
  await page.getByText("read cache").first().waitFor();
  assert.match(page.url(), /#\/trace\?id=/);
});

test("the flame graph is to scale, and zooms from the keyboard", async (t) => {
  const page = await open(t, writeReport("compare", ...versions()));
  const query = flame(page, /SELECT items.*\+20\sms$/s);
  const share = async () => (await widthOf(query)) / (await widthOf(flame(page, "All requests")));
  const later = await share();
  const topOf = async (name) => (await flame(page, name).boundingBox()).y;
  assert.ok((await topOf("GET /cart")) < (await topOf("SELECT items")));
  assert.equal(await flame(page, "read cache").count(), 0);
  await flame(page, /^before$/).click();
  await flame(page, /read cache, −1\sms/).waitFor();
  assert.deepEqual(
    [later, await share()].map((part) => Math.round(part * 20) / 20),
    [0.85, 0.7],
  );

  await query.focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await query.waitFor({ state: "detached" });
  await page.reload();
  assert.equal(await widthOf(flame(page, "render")), await widthOf(flame(page, "All requests")));
  await flame(page, "render").press("Escape");
  await query.waitFor();
});

test("any other report has the clusters and the unusual flows", async (t) => {
  const report = writeReport("analyze", shopWithOddRequest());
  const page = await open(t, `${report}#/compare?split=duration>30ms`);
  await headline(page, /^Slow requests take 6\d\.?\d?\sms longer than fast ones$/).waitFor();
  await page.getByText("pythia compare INPUT --split 'duration>30ms'").waitFor();
  assert.match(await card(page, "Clusters").innerText(), /fast[^]*slow[^]*db's SELECT items: 6\d/);
  assert.match(await card(page, "Patterns").innerText(), /SELECT items has rows>=/);
  const odd = card(page, "Anomalous flows").getByRole("row", { name: "rebuild templates ran" });
  await photograph(page, "compare");
  await odd.getByRole("link", { name: "This request" }).click();
  await page.waitForURL(new RegExp(`id=${traceId(7)}`));
  await page.getByText("rebuild templates").first().waitFor();
});

test("on a server the reader chooses the sides, which are in the address", async (t) => {
  const server = await serve(t);
  await server.send(shopWithOddRequest());
  const page = await open(t, server.address, { expected: /400/, timezoneId: "Asia/Tokyo" });
  await page.getByText("in 400 traces").waitFor();
  await page.getByRole("link", { name: "Compare" }).click();
  await headline(page, "Slow requests take").waitFor();
  await card(page, "Anomalous flows").getByText("rebuild templates").waitFor();
  // The server's report does not have a comparison's findings, so no link may cite one.
  const example = page.getByRole("link", { name: "Example trace" }).first();
  assert.doesNotMatch(await example.getAttribute("href"), /finding=/);

  const compare = async (sides, field, text) => {
    await page.getByRole("combobox", { name: "Sides" }).selectOption(sides);
    await page.getByLabel(field, { exact: true }).fill(text);
    await page.getByRole("button", { name: "Compare" }).click();
  };
  await compare("threshold", "Threshold", "30 ms");
  await card(page, "The two sides").getByText("duration>30ms").waitFor();
  await compare("by", "Attribute", "colour");
  await page.getByRole("alert").getByText("they have").waitFor();
  await compare("by", "Attribute", "region=r0,r1");
  await headline(page, "in r1 than in r0").waitFor();
  await compare("at", "Time", "2023-11-15T07:13:40");
  await page.getByRole("combobox", { name: "Requests" }).selectOption("shop GET /cart");
  await page.waitForURL(/at=2023-11-14T22%3A13%3A40.*group=shop/);
  await page.reload();
  assert.match(await card(page, "The two sides").innerText(), /Requests\s+100\s+300/);
  assert.equal(await page.getByLabel("Time", { exact: true }).inputValue(), "2023-11-15T07:13:40");
});

test("the demo's slow requests are compared with its fast ones", async (t) => {
  const page = await open(t, `${pathToFileURL(DEMO.report).href}#/compare`, {
    colorScheme: "dark",
  });
  await headline(page, "Slow requests take").waitFor();
  await flame(page, /^All requests, \+/).waitFor();
  await photograph(page, "compare-dark");
});
