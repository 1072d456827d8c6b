import type { JSX } from "preact";

import { logarithmicTicks } from "../../parts/axes";
import { duration } from "../../parts/units";

/** The labels beneath bars whose bounds rise in equal ratios. */
export function LatencyAxis({ bounds, most }: { bounds: number[]; most: number }): JSX.Element {
  const min = bounds[0] ?? 1;
  const max = bounds.at(-1) ?? 1;
  const left = (tick: number) => `${(100 * Math.log(tick / min)) / Math.log(max / min)}%`;
  return (
    <div class="latency-axis" aria-hidden="true">
      {logarithmicTicks(min, max, most).map((tick) => (
        <span key={tick} style={{ left: left(tick) }}>
          {duration(tick)}
        </span>
      ))}
    </div>
  );
}
