/** Where a finding's place is in one request. */
import type { Finding, Frame } from "../../api/report";
import { isState, lengthOf, totalLength, type Span, type Trace } from "./trace";

export interface Blame {
  spans: Set<Span>;
  /** The one that has most of the time. */
  worst: Span;
  /** Their own time on the critical path. */
  criticalUs: number;
}

function isOf(span: Span, { service, operation }: Frame): boolean {
  return span.process.service === service && [span.operation, span.name].includes(operation);
}

/** A link's time is its caller's own. */
function isAt(span: Span, finding: Finding): boolean {
  const { link } = finding;
  if (!link) return isOf(span, finding);
  return isOf(span, link.from) && span.children.some((child) => isOf(child, link.to));
}

/** As findings count it: the states of a span's thread are its own time. */
export function ownCriticalUs(span: Span): number {
  const states = span.children.filter(isState);
  return states.reduce((sum, state) => sum + state.criticalUs, totalLength(span.stretches));
}

export function findBlame(trace: Trace, finding: Finding): Blame | undefined {
  const spans = trace.spans.filter((span) => isAt(span, finding));
  if (!spans.length) return undefined;
  const timed = spans.map((span) => ({ span, us: ownCriticalUs(span) }));
  const worst = timed.reduce((a, b) =>
    (b.us - a.us || lengthOf(b.span) - lengthOf(a.span)) > 0 ? b : a,
  );
  const criticalUs = timed.reduce((sum, { us }) => sum + us, 0);
  return { spans: new Set(spans), worst: worst.span, criticalUs };
}
