import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";

import { open, photograph } from "./browser.js";
import { afterwards } from "./cleanup.js";
import { DEMO, OPENSTACK, Running, scratchPath, serve, writeReport } from "./programs.js";
import { MARKUP, shopSpans, writeTraces } from "./traces.js";

const card = (page, name) => page.getByRole("region", { name, exact: true });
const button = (page, name) => page.getByRole("button", { name });
const context = (page, name) =>
  card(page, "Calling contexts").getByRole("listitem").filter({ hasText: name }).first();

async function openLineage(t, address, options) {
  const page = await open(t, address, options);
  await page.getByRole("link", { name: "Lineage" }).click();
  return page;
}

async function ask(address, route) {
  const [origin, token] = address.split("/#token=");
  const headers = { Authorization: `Bearer ${token}` };
  return (await fetch(`${origin}/api/v1${route}`, { headers })).text();
}

test("the demo is steered and queried from its page", async (t) => {
  const demo = new Running("run", "--ui", "--", OPENSTACK);
  afterwards(t, () => demo.stop());
  const [address] = await demo.said(/http:\S+#token=\S+(?=\n)/);
  const page = await openLineage(t, address);
  await demo.said(/wait for build semaphore.* that is the finding/);
  const finding = card(page, "Findings and decisions").getByRole("link", { name: "semaphore" });
  await finding.waitFor();
  await card(page, "Cycles").getByText("Found the cause").first().waitFor();
  assert.match(await card(page, "Budget").innerText(), /\d% (of|over the) 1% allowed/);

  const off = card(page, "Calling contexts")
    .getByRole("listitem")
    .filter({ hasText: /off\s*Pin/ });
  const point = (await off.last().getByText("Pin").getAttribute("aria-label")).slice("Pin ".length);
  await page.getByLabel(`Pin ${point}`, { exact: true }).first().press("Enter");
  await card(page, "Calling contexts").getByText("pinned, on").first().waitFor();
  await photograph(page, "lineage-live");

  await button(page, /^Accept its variance: .*semaphore/).click();
  await demo.said(/the configuration has changed/);
  await finding.waitFor({ state: "detached" });
  const lines = await page.getByLabel("Lines for the configuration").innerText();
  assert.match(lines, /^ignore:\n {2}- '.*:wait for build semaphore'\npin:\n/);
  await photograph(page, "lineage-accepted");

  await page.getByRole("link", { name: "Query" }).click();
  const query = 'From w In "wait for build semaphore" Select COUNT';
  await page.getByRole("textbox", { name: "Query" }).fill(query);
  await button(page, "Run in the traced processes").click();
  await card(page, "Result")
    .getByRole("cell", { name: /^[1-9]/ })
    .waitFor();
});

test("the demo's report tells its search, and leads to a slow request", async (t) => {
  const page = await openLineage(t, pathToFileURL(DEMO.report).href, { colorScheme: "dark" });
  // On a busy machine, the search of another request type may end first.
  const found = card(page, "Cycles")
    .getByRole("listitem")
    .filter({ hasText: /variance is in [^;]*wait for build semaphore/ })
    .filter({ hasText: "Found the cause" });
  await found.first().waitFor();
  assert.match(await context(page, "wait for build semaphore").innerText(), /\bon$/);
  await page.getByText("nothing can be steered here").waitFor();
  assert.equal(await button(page, /^(Pin|Ban|Accept)/).count(), 0);
  await photograph(page, "lineage-dark");

  await page.getByLabel("Find a point").fill("no such name");
  await page.getByText("No point here has such a name.").waitFor();
  assert.match(page.url(), /find=no\+such\+name/);
  await found.first().getByRole("link", { name: "A slow request" }).click();
  await page.waitForURL(/#\/trace\?id=\w+/);
  await page.getByPlaceholder("Find name or value").fill("wait for build semaphore");
  await page.keyboard.press("Enter");
  await page.getByText("wait for build semaphore").first().waitFor();
});

test("a replay has a lineage, where markup stays text, and an analysis has none", async (t) => {
  const traces = writeTraces(shopSpans({ suffix: MARKUP }));
  const viewport = { width: 800, height: 860 };
  const page = await openLineage(t, writeReport("replay", traces), { viewport });
  assert.ok(
    (await context(page, "SELECT items").textContent()).endsWith(`items${MARKUP}findingon`),
  );
  assert.match(await context(page, "check session").innerText(), /\boff$/);
  assert.equal(await page.locator("img").count(), 0);
  await photograph(page, "lineage-replay");

  const plain = await openLineage(t, writeReport("analyze", traces));
  await plain.getByText("pythia replay TRACES").waitFor();
});

test("a server's finding is accepted and brought back, and its YAML stays as it was", async (t) => {
  const config = scratchPath("config.yaml");
  const yaml = "# mine\nignore: ['nothing:at all']  # and no line end";
  writeFileSync(config, yaml);
  const server = await serve(t, "--config", config);
  await server.send(writeTraces(shopSpans({ suffix: ` (a|b) \\d 'x' ${MARKUP}` })));

  const token = readFileSync(join(server.data, "token.read"), "utf8");
  const reader = await openLineage(t, server.address.replace(/token=.*/, `token=${token}`));
  await reader.getByText("Your token may only read").waitFor();
  assert.equal(await button(reader, /^Accept/).count(), 0);

  const page = await openLineage(t, server.address);
  const finding = page.getByRole("link", { name: "SELECT items" });
  await button(page, /^Accept its variance: db.*SELECT items/).click();
  await finding.waitFor({ state: "detached" });
  assert.ok((await ask(server.address, "/expectations")).startsWith(`${yaml}\n---`));
  await photograph(page, "lineage-server");

  writeFileSync(config, await page.getByLabel("Lines for the configuration").textContent());
  await button(page, /^Undo/).click();
  await finding.waitFor();
  assert.equal(await ask(server.address, "/expectations"), yaml);

  const traces = writeTraces(shopSpans({ suffix: ` (a|b) \\d 'x' ${MARKUP}` }));
  const permanent = await open(t, writeReport("analyze", "--config", config, traces));
  await permanent.getByRole("heading", { name: "Nothing stands out" }).waitFor();
});
