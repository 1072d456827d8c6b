// A report searches its traces by itself. It must find what the program does.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { buildSync } from "esbuild";

import { PYTHIA, scratchPath, writeReport } from "./programs.js";
import { writeTraces } from "./traces.js";

const CONDITIONS = [
  ...["duration>=1.1ms", "duration>1.1ms", "duration=8.2ms", "duration<1m0.5s", "duration<=2 MS"],
  ...["error=true", "error!=true", "service=db-?", "service.name!=db-1", "operation=GET *"],
  ...["operation=GET /cart/{id}", "region=e[!u]*", "region == 'us east'", "region=a.b"],
  ...["rows=7", "rows>7", "rows<=1e1", "rows!=7", "rows=07", "ratio=2.50", "ratio>2.4"],
  ...["code>15", "missing=*", "missing!=1", "id=9007199254740993"],
];
const MISTAKES = ["rows", "=7", "rows>x", "rows<0x10", "duration>5", "duration>1..5s", "error=1"];

const RATIO = { attributes: [{ key: "ratio", value: { doubleValue: 2.5 } }] };
const REQUESTS = [
  { ms: 1.1, name: "GET /cart/12345", attributes: { region: "eu", rows: 7, code: "0x10" } },
  { ms: 8.2, name: "GET /home", attributes: { region: "us east", rows: 10, code: "16" } },
  { ms: 2, name: "POST /pay", attributes: { region: "es", rows: 11, id: "9007199254740992" } },
  { ms: 61_000, name: "POST /export", attributes: { region: "a-b", code: "Infinity" } },
  { ms: 3, name: "POST /rate", otlp: RATIO },
];

function spansOf({ ms, name, ...rest }, index) {
  const shared = { trace: index + 1, startMs: 0, endMs: ms };
  const status = { code: index === 2 ? 2 : 0 };
  return [
    { ...shared, id: 1, service: "shop", name, otlp: { status } },
    { ...shared, id: 2, parent: 1, service: `db-${index * 5 + 1}`, name: "query", ...rest },
  ];
}

async function importSource(path) {
  const outfile = scratchPath("module.mjs");
  const entryPoints = [fileURLToPath(new URL(`../src/${path}`, import.meta.url))];
  buildSync({ entryPoints, outfile, bundle: true, format: "esm" });
  return import(pathToFileURL(outfile).href);
}

const { decodeDossier, dossierSource } = await importSource("api/dossier.ts");
const { searchable } = await importSource("views/trace/searchable.ts");
const traces = writeTraces(REQUESTS.flatMap(spansOf));
const page = readFileSync(new URL(writeReport("analyze", traces)), "utf8");
const [, encoded] = /id="dossier"[^>]*>([^<]+)</.exec(page);
const report = searchable(dossierSource(await decodeDossier(encoded)));

const search = (where) => report.ask({ route: "/traces", parameters: { where } });
const analyze = (where) =>
  spawnSync(PYTHIA, ["analyze", "--json", `--where=${where}`, traces], { encoding: "utf8" });

test("a condition picks the same requests", async () => {
  for (const where of CONDITIONS) {
    // Each request is a group of its own.
    const { groups } = JSON.parse(analyze(where).stdout);
    const found = (await search(where)).traces.map((row) => row.group);
    assert.deepEqual(found.sort(), groups.map((group) => group.name).sort(), where);
  }
});

test("a mistake is refused for the same reason", async () => {
  for (const where of MISTAKES) {
    const { stderr } = analyze(where);
    const isSame = (refusal) => stderr.includes(refusal.message.split(": ").at(-1));
    await assert.rejects(search(where), isSame, where);
  }
});
