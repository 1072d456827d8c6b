// Real Chromium. A test fails if its page logs an error, or asks another host for anything.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after } from "node:test";

import { launch } from "./chromium.js";
import { afterwards } from "./cleanup.js";
import { PATIENCE_MS } from "./programs.js";

let browser;
after(async () => (await browser)?.close());

function isOwn(url, address) {
  if (/^(data|blob):/.test(url)) return true;
  if (address.startsWith("file:")) return url === address.split("#")[0];
  return new URL(url).origin === new URL(address).origin;
}

/** `expected` matches the errors that the test provokes, such as a refusal's status. */
export async function open(test, address, { expected, ...options } = {}) {
  // The shell is the same engine without the browser's own windows, which cost more than the page.
  browser ??= launch("chromium-headless-shell", "chromium");
  const viewport = { width: 1280, height: 860 };
  const context = await (await browser).newContext({ viewport, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE_MS);

  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
  page.on("request", (request) => isOwn(request.url(), address) || faults.push(request.url()));
  page.on("console", (message) => {
    if (message.type() === "error" && !expected?.test(message.text())) faults.push(message.text());
  });
  afterwards(test, async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

/** Saves NAME.png in the folder PYTHIA_SCREENSHOTS, if that is set. */
export async function photograph(page, name) {
  const folder = process.env.PYTHIA_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
}
