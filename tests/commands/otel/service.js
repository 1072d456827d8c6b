// A service with a planted fault, traced by the OpenTelemetry SDK, which its environment configures.
// Usage: node service.js REQUESTS. Prints the trace ids.
const { NodeSDK } = require("@opentelemetry/sdk-node");
const { diag, DiagConsoleLogger, DiagLogLevel, SpanKind, trace } = require("@opentelemetry/api");
const { setTimeout: sleep } = require("node:timers/promises");

const CLIENTS = 42;

diag.setLogger(new DiagConsoleLogger(), DiagLogLevel.WARN);
const sdk = new NodeSDK();
sdk.start();
const tracer = trace.getTracer("shop", "1.2.3");

function step(name, attributes, ms) {
  return tracer.startActiveSpan(name, { attributes }, async (span) => {
    await sleep(ms);
    span.end();
  });
}

function checkout(number) {
  return tracer.startActiveSpan("POST /checkout", { kind: SpanKind.SERVER }, async (span) => {
    const isMiss = number % 7 === 3;
    span.addEvent("accepted");
    await step("authenticate", { user: "zoë", attempt: 1 }, 2);
    await step("load prices", { "cache.hit": !isMiss }, isMiss ? 1000 : 2);
    await step("render", {}, 2);
    span.end();
    console.log(span.spanContext().traceId);
  });
}

async function main() {
  let left = Number(process.argv[2]);
  async function client() {
    while (left > 0) {
      await checkout(left--);
    }
  }
  await Promise.all(Array.from({ length: CLIENTS }, client));
  await sdk.shutdown();
}

main();
