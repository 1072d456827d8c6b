/** What a span's thread waited for, and who kept it waiting; see docs/kernel.md. */
import type { JSX } from "preact";

import { Facts } from "../../parts/Facts";
import { duration } from "../../parts/units";
import { linkTo } from "../../shell/address";
import { attributesOf, isState, lengthOf, longest, type Span, type Trace } from "./trace";

const inWords = (wait: string | undefined) => wait?.replace("_", " ");

function timeByWait(trace: Trace, states: Span[]): string {
  const sums = new Map<string, number>();
  for (const state of states) {
    const wait = inWords(attributesOf(trace, state).get("pythia.wait")) ?? "unknown";
    sums.set(wait, (sums.get(wait) ?? 0) + lengthOf(state));
  }
  const ranked = [...sums].sort(([, a], [, b]) => b - a);
  return ranked.map(([wait, us]) => `${wait}\u00a0${duration(us)}`).join(", ");
}

function Holder({ trace, state }: { trace: Trace; state: Span }): JSX.Element {
  const attributes = attributesOf(trace, state);
  const id = attributes.get("blocked_by.trace_id");
  const doing = inWords(attributes.get("blocked_by.wait"));
  return (
    <>
      {attributes.get("blocked_by.name")}
      {doing && ` (mostly ${doing})`}, for {duration(lengthOf(state))}.{" "}
      {id && <a href={linkTo("trace", { id })}>See its request</a>}
    </>
  );
}

export function Waits({ trace, span }: { trace: Trace; span: Span }): JSX.Element {
  const states = isState(span) ? [span] : span.children.filter(isState);
  if (!states.length) return <></>;
  const blocked = states.filter((state) => attributesOf(trace, state).has("blocked_by.name"));
  const facts = {
    "Its thread": timeByWait(trace, states),
    [blocked.length > 1 ? "Blocked longest by" : "Blocked by"]: blocked.length > 0 && (
      <Holder trace={trace} state={longest(blocked)} />
    ),
  };
  return <Facts facts={facts} />;
}
