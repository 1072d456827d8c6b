import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { pathToFileURL } from "node:url";

import { open, photograph } from "./browser.js";
import { DEMO, scratchPath, serve, writeReport } from "./programs.js";
import { shopSpans, writeTraces } from "./traces.js";

async function drop(page, name, text) {
  await page.getByRole("heading").first().waitFor();
  const dataTransfer = await page.evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [name, text],
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

test("a dropped file is analysed, can be queried and saved, and is not kept", async (t) => {
  const server = await serve(t);
  const page = await open(t, server.address, { expected: /400/ });
  await drop(page, "notes.txt", "These are no traces.");
  assert.match(await page.getByRole("alert").innerText(), /^notes\.txt: not a trace file/);

  await drop(page, "shop.json", readFileSync(writeTraces(shopSpans()), "utf8"));
  await page.getByRole("heading", { name: "SELECT items" }).waitFor();
  await photograph(page, "dropped");
  await page.getByRole("link", { name: "Query" }).click();
  await page.getByRole("link", { name: "render" }).click();
  await page.getByRole("row", { name: /^shop 400 / }).waitFor();

  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save as a report" }).click();
  const saved = scratchPath("saved.html");
  await (await download).saveAs(saved);
  const report = await open(t, pathToFileURL(saved).href);
  await report.getByRole("heading", { name: "SELECT items" }).waitFor();

  await page.getByRole("button", { name: "Back to the server" }).click();
  await page.getByRole("heading", { name: "No traces have come yet" }).waitFor();
  await page.locator("input[type=file]").setInputFiles(DEMO.traces);
  await page.getByRole("link", { name: /nova/ }).first().waitFor();
});

test("a report says that it cannot analyse a dropped file", async (t) => {
  const page = await open(t, writeReport("analyze", writeTraces(shopSpans())));
  await drop(page, "more.json", "{}");
  assert.match(await page.getByRole("alert").innerText(), /^more\.json: .*pythia serve/);
});
