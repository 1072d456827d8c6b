// Files of traces with a known cause.
import { writeFileSync } from "node:fs";

import { scratchPath } from "./programs.js";

const START_NS = 1_700_000_000_000_000_000n;
const hex = (number, digits) => number.toString(16).padStart(digits, "0");
const nanoseconds = (ms) => String(START_NS + BigInt(Math.round(ms * 1e6)));

export const traceId = (number) => hex(number, 32);

/** Text that would run, or end an element, if it were taken for markup. */
export const MARKUP = `</script><img src=x onerror="alert('x')"><!-- &amp; \u2028`;

function otlpAttributes(attributes) {
  const typed = (value) => (Number.isInteger(value) ? { intValue: value } : { stringValue: value });
  return Object.entries(attributes).map(([key, value]) => ({ key, value: typed(value) }));
}

function otlpSpan({ trace, id, parent, name, startMs, endMs, attributes = {}, otlp }) {
  return {
    traceId: traceId(trace),
    spanId: hex(id, 16),
    parentSpanId: parent ? hex(parent, 16) : "",
    name,
    startTimeUnixNano: nanoseconds(startMs),
    endTimeUnixNano: nanoseconds(endMs),
    attributes: otlpAttributes(attributes),
    ...otlp,
  };
}

/** Writes spans as OTLP JSON, and returns the path. A span's `otlp` has further fields. */
export function writeTraces(spans, name = "traces.jsonl") {
  const resourceSpans = [...new Set(spans.map((span) => span.service))].map((service) => ({
    resource: { attributes: otlpAttributes({ "service.name": service }) },
    scopeSpans: [{ spans: spans.filter((span) => span.service === service).map(otlpSpan) }],
  }));
  const path = scratchPath(name);
  writeFileSync(path, `${JSON.stringify({ resourceSpans })}\n`);
  return path;
}

/** A shop, one in eight of whose queries has many rows and is slow. `suffix` ends every name. */
export function shopSpans({ requests = 400, suffix = "", queryMs = 4 } = {}) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  return Array.from({ length: requests }).flatMap((_, index) => {
    const rows = Math.round(random() < 1 / 8 ? 400 + 200 * random() : 20 * random());
    const start = index * 200;
    const checked = start + 2 + random();
    const queried = checked + queryMs + rows / 8 + random();
    const rendered = queried + 3 + random();
    const span = (id, service, name, startMs, endMs, attributes) => {
      const parent = id > 1 ? 1 : 0;
      const names = { service: service + suffix, name: name + suffix };
      return { trace: index + 1, id, parent, ...names, startMs, endMs, attributes };
    };
    return [
      span(1, "shop", "GET /cart", start, rendered + 0.2, { region: `r${index % 3}${suffix}` }),
      span(2, "auth", "check session", start + 0.1, checked),
      span(3, "db", "SELECT items", checked, queried, { [`rows${suffix}`]: rows }),
      span(4, "shop", "render", queried, rendered),
    ];
  });
}
