/** How spans are named, wherever they are shown. */
import type { JSX } from "preact";

import type { Mark } from "../../api/traces";
import { seriesColour } from "../../parts/colours";
import { count, duration } from "../../parts/units";
import { roundsOf } from "./folds";
import { isFold, type Item } from "./outline";
import { has, lengthOf, type Span, type Trace } from "./trace";

export const MARK_MEANINGS = new Map<Mark, string>([
  ["unfinished", "It had not ended when it was last seen."],
  ["untimed", "Its start was not recorded."],
  ["async", "Its parent does not wait for it."],
  ["presumed_async", "That is inferred: it outlives its parent, which is no slower for it."],
  ["orphan", "Its parent is missing from the trace."],
  ["synthetic", "It is not in the input: it holds several spans that have no parent."],
]);

export function titleOf(item: Item): string {
  if (!isFold(item)) return item.name;
  return `${count(roundsOf(item))} × ${item.round.map((span) => span.operation).join(", ")}`;
}

export function lengthText(span: Span): string {
  if (has(span, "untimed") || (has(span, "unfinished") && !lengthOf(span))) return "unknown";
  return `${has(span, "unfinished") ? "≥ " : ""}${duration(lengthOf(span))}`;
}

interface ServiceProps {
  trace: Trace;
  span: Span;
  /** False where the row of its parent has the name. */
  isNamed?: boolean;
}

export function Service({ trace, span, isNamed = true }: ServiceProps): JSX.Element {
  const { service } = span.process;
  const colour = seriesColour(trace.services.get(service) ?? 0);
  return (
    <span class="service" title={service} style={{ borderColor: `var(${colour})` }}>
      {isNamed && service}
    </span>
  );
}
