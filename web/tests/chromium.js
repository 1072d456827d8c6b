// Starts the system's Chromium.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";

/** The first of these programs that is on PATH. */
export function launch(...names) {
  const folders = process.env.PATH.split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.PYTHIA_CHROMIUM ?? candidates.find(existsSync);
  assert.ok(executablePath, `there is no ${names.join(" or ")} on PATH; set PYTHIA_CHROMIUM`);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
