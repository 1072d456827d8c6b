import type { JSX } from "preact";

import type { Comparison, ComparisonReport, Side } from "../../api/comparison";
import { Card } from "../../parts/Card";
import { count, counted, duration, durationChange, percent } from "../../parts/units";

function gapSentence({ before, after, gap_us: gap, by_latency, division }: Comparison): string {
  const more = `${duration(Math.abs(gap))} ${gap < 0 ? "less" : "longer"}`;
  if (by_latency) return `Slow requests take ${more} than fast ones`;
  if (division === "condition")
    return `Requests with ${after.description ?? ""} take ${more} than the rest`;
  if (division === "attribute")
    return `Requests take ${more} in ${after.name} than in ${before.name}`;
  return `Requests take ${more} than before`;
}

function gapDetails(comparison: Comparison): string {
  const { before, after, gap_us: gap, mix_us: mix, margin_us: margin } = comparison;
  const means = `The mean is ${duration(after.mean_us)} against ${duration(before.mean_us)}.`;
  const within = comparison.by_latency ? "" : ` ± ${duration(margin)}`;
  if (!mix && !within) return means;
  const ofMix = mix ? `; the mix of requests adds ${durationChange(mix)}` : "";
  return `${means} Like for like, the gap is ${durationChange(gap - mix)}${within}${ofMix}.`;
}

function nothingToCompare({ comparison, verdict }: ComparisonReport): string {
  if (!comparison.before.count && !comparison.after.count)
    return "There are no requests to compare";
  if (comparison.division !== "clusters") return "All requests are on one side";
  return verdict === "healthy"
    ? "No type of request falls into a fast kind and a slow one"
    : "Too few requests to look for fast and slow kinds";
}

export function Headline({ report }: { report: ComparisonReport }): JSX.Element {
  const { comparison } = report;
  if (!comparison.before.count || !comparison.after.count)
    return <h1>{nothingToCompare(report)}</h1>;
  return (
    <div>
      <h1>{gapSentence(comparison)}</h1>
      <p class="muted">{gapDetails(comparison)}</p>
    </div>
  );
}

const FIGURES: Record<string, (side: Side) => string> = {
  Requests: (side) => count(side.count),
  Mean: (side) => duration(side.mean_us),
  Median: (side) => duration(side.p50_us),
  p99: (side) => duration(side.p99_us),
  Failed: (side) => percent(side.error_rate),
};

export function Sides({ comparison }: { comparison: Comparison }): JSX.Element {
  const { before, after, left_out: leftOut } = comparison;
  return (
    <Card title="The two sides" hint={leftOut > 0 && `${counted(leftOut, "request")} on neither`}>
      <table class="sides">
        <thead>
          <tr>
            <td />
            {[before, after].map((side, index) => (
              <th key={index} scope="col">
                <b>{side.name}</b>
                <div>{side.description}</div>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {Object.entries(FIGURES).map(([label, figureOf]) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              <td class="number">{figureOf(before)}</td>
              <td class="number">{figureOf(after)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}
