import assert from "node:assert/strict";
import test from "node:test";

import { open, photograph } from "./browser.js";
import { serve, writeReport } from "./programs.js";
import { MARKUP, shopSpans, writeTraces } from "./traces.js";

const firstFinding = (page) => page.getByRole("article").first();

test("a report opens with the cause", async (t) => {
  const page = await open(t, writeReport("analyze", writeTraces(shopSpans())));
  assert.match(await firstFinding(page).innerText(), /db's SELECT items[^]*rows \(r = 1\.00\)/);
  await photograph(page, "findings");
});

test("a server's page says how to send traces, and then follows them", async (t) => {
  const server = await serve(t);
  const page = await open(t, server.address);
  await page.getByText("OTEL_EXPORTER_OTLP_ENDPOINT").waitFor();
  assert.doesNotMatch(page.url(), /token/);
  await photograph(page, "welcome");
  await server.send(writeTraces(shopSpans()));
  await firstFinding(page).getByRole("heading", { name: "SELECT items" }).waitFor();
});

test("a server with nothing to report shows warnings only if something is amiss", async (t) => {
  const server = await serve(t);
  const page = await open(t, server.address);
  const warnings = page.getByText(/^\d+ warnings?$/);
  await page.getByText("OTEL_EXPORTER_OTLP_ENDPOINT").waitFor();
  assert.equal(await warnings.count(), 0);

  const farAhead = { startMs: 3e12, endMs: 3e12 + 5 };
  const flood = Array.from({ length: 1100 }, (_, index) => {
    return { trace: index + 1, id: 1, service: `service ${index}`, name: "GET /", ...farAhead };
  });
  await server.send(writeTraces(flood));
  await warnings.click();
  await page.getByText("has reached its limit of distinct services").waitFor();
  assert.ok(await page.getByText("OTEL_EXPORTER_OTLP_ENDPOINT").isVisible());
});

test("without the token, the page asks for it", async (t) => {
  const server = await serve(t);
  const [address, token] = server.address.split("#token=");
  const page = await open(t, address, { expected: /401/ });
  await page.getByLabel("Token", { exact: true }).fill(token);
  await page.keyboard.press("Enter");
  await page.getByText("OTEL_EXPORTER_OTLP_ENDPOINT").waitFor();
});

test("markup in names stays text", async (t) => {
  const page = await open(t, writeReport("analyze", writeTraces(shopSpans({ suffix: MARKUP }))));
  assert.ok((await firstFinding(page).textContent()).includes(`SELECT items${MARKUP}`));
  assert.equal(await page.locator("img").count(), 0);
});

test("it follows the system's theme until one is chosen, and digits choose a view", async (t) => {
  const report = writeReport("analyze", writeTraces(shopSpans()));
  const page = await open(t, report, { colorScheme: "dark" });
  await firstFinding(page).waitFor();
  await photograph(page, "findings-dark");
  await page.getByRole("button", { name: "Light" }).click();
  await page.reload();
  await page.getByRole("button", { name: "Dark" }).waitFor();
  await page.keyboard.press("2");
  await page.waitForURL(/#\/traces$/);
});

test("a finding that has ended is listed, and many types can be filtered", async (t) => {
  const server = await serve(t, "--window", "10m");
  await server.send(writeTraces(shopSpans()));
  const page = await open(t, server.address);
  await firstFinding(page).waitFor();

  const hourLater = [..."abcdefghijklmn"].map((letter, index) => {
    const times = { startMs: 3600e3, endMs: 3600e3 + 5 };
    return { trace: 1000 + index, id: 1, service: "shop", name: `GET /${letter}`, ...times };
  });
  await server.send(writeTraces(hourLater));
  await page.getByRole("button", { name: "Show all 14" }).waitFor();
  await page.getByLabel("Filter the types").fill("/N");
  await page.getByRole("link", { name: "shop GET /a" }).waitFor({ state: "detached" });
  await page.getByRole("link", { name: "shop GET /n" }).waitFor();

  const ended = page.getByRole("region", { name: "Findings that have ended" });
  await ended.getByRole("link", { name: "SELECT items" }).click();
  await page.getByText("Over since").waitFor();
  await page.getByRole("row", { name: /SELECT items the finding/ }).waitFor();
});
