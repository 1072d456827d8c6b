// A service with a planted fault, traced by the OpenTelemetry SDK, which its environment configures.
// Usage: node service.js REQUESTS. Prints the trace ids.
const { NodeSDK } = require("@opentelemetry/sdk-node");
const { diag, DiagConsoleLogger, DiagLogLevel, SpanKind, trace } = require("@opentelemetry/api");
const { setTimeout: sleep } = require("node:timers/promises");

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

function checkout(isMiss) {
  return tracer.startActiveSpan("POST /checkout", { kind: SpanKind.SERVER }, async (span) => {
    span.addEvent("accepted");
    await step("authenticate", { user: "zoë", attempt: 1 }, 2);
    await step("load prices", { "cache.hit": !isMiss }, isMiss ? 1000 : 2);
    await step("render", {}, 2);
    span.end();
    console.log(span.spanContext().traceId);
  });
}

// Only the slow requests overlap, so that a pause of the whole process delays few of the others.
async function main() {
  const slow = [];
  for (let number = 0; number < Number(process.argv[2]); number++) {
    if (number % 7 === 3) {
      slow.push(checkout(true));
    } else {
      await checkout(false);
    }
  }
  await Promise.all(slow);
  await sdk.shutdown();
}

main();
