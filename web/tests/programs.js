// The real program, as the tests of the page run it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { afterwards } from "./cleanup.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BUILD = resolve(process.env.PYTHIA_BUILD ?? join(ROOT, "build"));
export const PYTHIA = join(BUILD, "pythia");
export const OPENSTACK = join(BUILD, "examples/openstack/openstack");
export const PATIENCE_MS = 1000 * Number(process.env.PYTHIA_TEST_PATIENCE_S ?? 120);

/** What record_demo.js leaves. */
export const DEMO = {
  traces: join(BUILD, "web/demo.jsonl"),
  report: join(BUILD, "web/demo.html"),
};

const scratch = mkdtempSync(join(tmpdir(), "pythia-web-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function scratchPath(name) {
  return join(mkdtempSync(join(scratch, "test-")), name);
}

/** Runs a command with --html, and returns the address of its page. */
export function writeReport(command, ...words) {
  const path = scratchPath("report.html");
  execFileSync(PYTHIA, [command, "--html", path, ...words], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  return pathToFileURL(path).href;
}

/** A Pythia that runs until it is stopped. */
export class Running {
  log = "";

  constructor(...words) {
    this.process = spawn(PYTHIA, words, { stdio: ["ignore", "ignore", "pipe"] });
    this.process.stderr.setEncoding("utf8").on("data", (text) => (this.log += text));
    this.closed = once(this.process, "close");
  }

  /** The match, once it is in the standard error. */
  async said(pattern) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!pattern.test(this.log)) {
      const more = once(this.process.stderr, "data", { signal }).catch(() => undefined);
      if (!(await Promise.race([more, this.closed.then(() => undefined)])))
        throw new Error(`Pythia never said ${pattern}:\n${this.log}`);
    }
    return pattern.exec(this.log);
  }

  async stop() {
    this.process.kill("SIGINT");
    const [status] = await this.closed;
    if (status !== 0) throw new Error(`Pythia exited ${status}:\n${this.log}`);
  }
}

/** Starts `pythia serve` for one test. `address` has the token, as it is printed. */
export async function serve(test, ...flags) {
  const ports = ["--listen", "127.0.0.1:0", "--otlp-http", "127.0.0.1:0", "--otlp-grpc", "none"];
  const data = scratchPath("data");
  const server = new Running("serve", "--data", data, ...ports, ...flags);
  afterwards(test, () => server.stop());
  const [address] = await server.said(/http:\S+#token=\S+(?=\n)/);
  const [, receiver] = await server.said(/OTLP\/HTTP +(\S+)\n/);

  /** Delivers a file of OTLP JSON lines. */
  async function send(path) {
    for (const body of readFileSync(path, "utf8").split("\n").filter(Boolean)) {
      const headers = { "Content-Type": "application/json" };
      const response = await fetch(`${receiver}/v1/traces`, { method: "POST", headers, body });
      if (!response.ok) throw new Error(await response.text());
    }
  }
  return { address, receiver, data, send };
}
