import type { JSX } from "preact";

import { duration } from "../../parts/units";
import { linkTo } from "../../shell/address";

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
