import type { JSX } from "preact";

export function TraceView(): JSX.Element {
  return <h1>Trace</h1>;
}
