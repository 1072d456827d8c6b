import type { JSX } from "preact";

import type { Change as SegmentChange } from "../../api/model";
import type { Latency } from "../../api/report";
import { Change } from "../../parts/Change";
import { duration, figure, percent } from "../../parts/units";

const STATISTICS = { Mean: "mean_us", Median: "p50_us", p99: "p99_us" } as const;

function changeText({ segment, factor, added_us: added }: SegmentChange): string {
  if (added) return `${segment} took ${duration(Math.abs(added))} ${added > 0 ? "longer" : "less"}`;
  if (factor === 0) return `${segment} took no time`;
  return `${segment} took ${factor === 0.5 ? "half" : `${figure(factor)} times`} as long`;
}

function outcomeText(now: number, predicted: number): string {
  if (duration(now) === duration(predicted)) return `stay at ${duration(now)}`;
  const relative = now > 0 ? ` (${predicted > now ? "+" : ""}${percent(predicted / now - 1)})` : "";
  return `go from ${duration(now)} to ${duration(predicted)}${relative}`;
}

interface PredictionProps {
  changes: SegmentChange[];
  now: Latency;
  predicted: Latency;
}

export function Prediction({ changes, now, predicted }: PredictionProps): JSX.Element {
  const fields = Object.values(STATISTICS);
  const scaleUs = Math.max(...fields.flatMap((field) => [now[field], predicted[field]])) || 1;
  const width = (us: number) => `${(100 * us) / scaleUs}%`;
  return (
    <>
      <p class="prediction" role="status">
        If {changes.map(changeText).join(", and ")}, the mean latency would{" "}
        {outcomeText(now.mean_us, predicted.mean_us)}.
      </p>
      <table>
        <thead>
          <tr>
            <th>Latency</th>
            <th class="number">Now</th>
            <th class="number">Predicted</th>
            <th class="number">Change</th>
            <th class="bars">Now, and predicted below it</th>
          </tr>
        </thead>
        <tbody>
          {Object.entries(STATISTICS).map(([label, field]) => (
            <tr key={label}>
              <td>{label}</td>
              <td class="number">{duration(now[field])}</td>
              <td class="number">{duration(predicted[field])}</td>
              <td class="number">
                <Change us={predicted[field] - now[field]} />
              </td>
              <td class="bars">
                <div style={{ width: width(now[field]) }} />
                <div
                  class={predicted[field] > now[field] ? "slower" : "faster"}
                  style={{ width: width(predicted[field]) }}
                />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
