import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import type { Example } from "../../api/evidence";
import { useSource } from "../../api/source";
import { useAnswer } from "../../api/useAnswer";
import { duration } from "../../parts/units";
import { linkTo } from "../../shell/address";

/** The ids of the traces that a report has room for; undefined on a server, which has all. */
export function useHeldTraces(): Set<string> | undefined {
  const isServer = useSource().kind === "server";
  const { value } = useAnswer<{ traces: Example[] }>(isServer ? undefined : { route: "/traces" });
  const held = useMemo(() => new Set(value?.traces.map((trace) => trace.trace_id)), [value]);
  return isServer ? undefined : held;
}

interface TraceLinksProps {
  examples: { trace_id: string; duration_us?: number }[];
  finding?: string;
}

export function TraceLinks({ examples, finding }: TraceLinksProps): JSX.Element {
  const links = examples.map(({ trace_id: id, duration_us: us }, index) => (
    <a key={index} class="button" href={linkTo("trace", { id, finding })} title={id}>
      {us === undefined ? `Example trace ${index + 1}` : `A trace of ${duration(us)}`}
    </a>
  ));
  return <>{links}</>;
}
