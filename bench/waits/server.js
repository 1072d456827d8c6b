// The shop of server.c for Node.js: one event loop, and the causes that apply to one.
// It takes the same arguments, and its functions have the same names.
"use strict";

const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const { Worker, isMainThread, workerData } = require("node:worker_threads");

const PAGE_BYTES = 4096;
const CATALOG_BYTES = 64 << 20;
const JOURNAL_RECORDS = 256;
const ROUNDS_PER_US = 600; // roughly, once they are compiled
const [FREE, HELD] = [0, 1];

const [cause, , share, sizeUs, peerPort] = isMainThread ? process.argv.slice(2) : workerData.plant;
const sizeMs = sizeUs / 1000;
const sessionsLock = workerData?.lock ?? new Int32Array(new SharedArrayBuffer(4));
const neverChanged = new Int32Array(new SharedArrayBuffer(4));
const record = Buffer.alloc(16 << 10);
let journal;

const around = (mean) => mean * (0.75 + Math.random() / 2);
const delayMs = (planted) => (cause === planted && Math.random() < share ? around(sizeMs) : 0);

function respect_rate_limit() {
  const ms = delayMs("sleep");
  if (ms) Atomics.wait(neverChanged, 0, 0, ms);
}

function lookup_session() {
  while (Atomics.load(sessionsLock, 0) === HELD) Atomics.wait(sessionsLock, 0, HELD);
}

function reap_sessions() {
  fs.writeFileSync("/proc/thread-self/comm", "session-reaper");
  for (;;) {
    Atomics.wait(neverChanged, 0, 0, around((sizeMs * (1 - share)) / share));
    Atomics.store(sessionsLock, 0, HELD);
    Atomics.wait(neverChanged, 0, 0, around(sizeMs));
    Atomics.store(sessionsLock, 0, FREE);
    Atomics.notify(sessionsLock, 0);
  }
}

// Order 0 is an alias of itself.
function resolve_alias(order) {
  while (cause === "endless_loop" && order.id === 0) order.digest ^= 1;
}

function expand_catalog() {
  const ms = delayMs("page_fault");
  if (!ms) return;
  const catalog = Buffer.allocUnsafeSlow(CATALOG_BYTES);
  const end = performance.now() + ms;
  for (let at = 0; at < CATALOG_BYTES && performance.now() < end; at += PAGE_BYTES) catalog[at] = 1;
}

function score_offers(order) {
  for (const end = performance.now() + delayMs("compute"); performance.now() < end; )
    for (let round = 0; round < 1000; round++) order.digest = (order.digest * 31 + round) | 0;
}

function append_journal() {
  for (const end = performance.now() + delayMs("disk"); performance.now() < end; ) {
    const offset = Math.floor(Math.random() * JOURNAL_RECORDS) * record.length;
    fs.writeSync(journal, record, 0, record.length, offset);
    fs.fdatasyncSync(journal);
  }
}

// A hog or a quota strikes whatever runs, so these two are most of a request's work.

function scale_thumbnail(order) {
  let digest = order.digest;
  for (let rounds = cause === "hog" ? sizeUs * ROUNDS_PER_US : 0; rounds > 0; rounds--)
    digest = Math.imul(digest, 31) ^ rounds;
  order.digest = digest;
}

function compress_page(order) {
  let digest = order.digest;
  for (let rounds = cause === "quota" ? sizeUs * ROUNDS_PER_US : 0; rounds > 0; rounds--)
    digest = Math.imul(digest, 33) ^ rounds;
  order.digest = digest;
}

// The question tells the peer how long to take over it.
function fetch_exchange_rate(customer, goOn) {
  const question = Buffer.alloc(8);
  question.writeBigInt64LE(BigInt(Math.round(delayMs("network") * 1000)));
  customer.peer ??= net.connect(peerPort, "127.0.0.1");
  customer.peer.once("data", goOn);
  customer.peer.write(question);
}

function handle_order(request, response) {
  const order = { id: Number(request.url.split("/").pop()), digest: 0 };
  respect_rate_limit();
  lookup_session();
  resolve_alias(order);
  expand_catalog();
  score_offers(order);
  append_journal();
  scale_thumbnail(order);
  compress_page(order);
  const reply = () => response.writeHead(200, { "Content-Length": 0 }).end();
  if (peerPort) fetch_exchange_rate(request.socket, reply);
  else reply();
}

function open_journal() {
  const name = `journal-${process.pid}`;
  journal = fs.openSync(name, "w");
  fs.unlinkSync(name);
  for (let i = 0; i < JOURNAL_RECORDS; i++) fs.writeSync(journal, record);
  fs.fsyncSync(journal);
}

function serve() {
  if (cause === "disk") open_journal();
  if (cause === "lock")
    new Worker(__filename, { workerData: { plant: process.argv.slice(2), lock: sessionsLock } });
  const server = http.createServer({ keepAliveTimeout: 0 }, handle_order);
  server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
}

if (isMainThread) serve();
else reap_sessions();
