import type { JSX } from "preact";

import { durationChange } from "./units";

/** A change of time, with its sign: vermilion for slower, and blue for faster. */
export function Change({ us }: { us: number }): JSX.Element {
  const color = us ? `var(${us > 0 ? "--slow" : "--accent"})` : "var(--muted)";
  return <span style={{ color, fontWeight: 600 }}>{durationChange(us)}</span>;
}
