import type { JSX } from "preact";

import { Bars } from "../../parts/Bars";
import { count, duration } from "../../parts/units";
import { LatencyAxis } from "./LatencyAxis";
import { holds, type Range } from "./range";

export interface Distribution {
  label: string;
  counts: number[];
  count: number;
  mean_us: number;
  cov: number;
  isWhole?: boolean;
}

interface DistributionsProps {
  heading: string;
  rows: Distribution[];
  bounds: number[];
  range?: Range;
}

/** Histograms above one another, on one axis of latency. */
export function Distributions({ heading, rows, bounds, range }: DistributionsProps): JSX.Element {
  return (
    <table class="distributions">
      <thead>
        <tr>
          <th>{heading}</th>
          <th>Latency</th>
          <th class="number">Requests</th>
          <th class="number">Mean</th>
          <th class="number">
            <abbr title="Standard deviation over mean">CoV</abbr>
          </th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index} class={row.isWhole ? "whole" : ""}>
            <td>{row.label}</td>
            <td>
              <Bars
                counts={row.counts}
                label={`Histogram of ${row.label}`}
                isMarked={(bin) => holds(range, bin)}
              />
            </td>
            <td class="number">{count(row.count)}</td>
            <td class="number">{duration(row.mean_us)}</td>
            <td class="number">{row.cov.toFixed(2)}</td>
          </tr>
        ))}
      </tbody>
      <tfoot>
        <tr>
          <td />
          <td>
            <LatencyAxis bounds={bounds} most={3} />
          </td>
        </tr>
      </tfoot>
    </table>
  );
}
