import type { JSX } from "preact";

import type { Evidence } from "../../api/evidence";
import type { Axis } from "../../parts/axes";
import { Plot, type Series } from "../../parts/Plot";
import { holds, type Range } from "./range";

/** Beyond this ratio, the usual requests would be flat against a linear axis. */
const LOGARITHMIC_FROM = 30;
const NO_REQUEST = -1;

interface ScatterProps {
  evidence: Evidence;
  range?: Range;
  label: string;
  x: Axis;
  height?: number;
  /** One for each sampled request. */
  xs: (number | null)[];
  /** A line, which breaks where no request lies within `reach`. */
  trend?: { label: string; reach: number; at: (request: number) => number | null };
}

/** The sampled requests' latency, against something else. */
export function Scatter({
  evidence,
  range,
  label,
  x,
  xs,
  height,
  trend,
}: ScatterProps): JSX.Element {
  const { latencies_us: latencies, bins } = evidence.sample;
  const points = xs
    .flatMap((place, request) => (place === null ? [] : [{ place, request }]))
    .sort((a, b) => a.place - b.place)
    .flatMap((point, index, all) => {
      const isLast = trend && (all[index + 1]?.place ?? -Infinity) > point.place + trend.reach;
      return isLast ? [point, { ...point, request: NO_REQUEST }] : [point];
    });
  const isLogarithmic = evidence.max_us > LOGARITHMIC_FROM * evidence.p50_us;
  const plotted = (us?: number | null) => (us == null || (isLogarithmic && us <= 0) ? null : us);
  const dots = (isSelected: boolean) =>
    points.map(({ request }) =>
      holds(range, bins[request] ?? 0) === isSelected ? plotted(latencies[request]) : null,
    );

  const series: Series[] = [
    {
      label: range ? "The rest" : "A request",
      colour: "--accent",
      shape: "dots",
      values: dots(false),
    },
  ];
  if (range)
    series.push({ label: "Selected", colour: "--slow", shape: "dots", values: dots(true) });
  if (trend) {
    const values = points.map(({ request }) =>
      request === NO_REQUEST ? null : plotted(trend.at(request)),
    );
    series.push({ label: trend.label, colour: "--text", values });
  }
  const y: Axis = { unit: "duration", isLogarithmic };
  return (
    <Plot
      label={label}
      x={x}
      y={y}
      xs={points.map(({ place }) => place)}
      series={series}
      height={height}
    />
  );
}

export function sampleHint({ sample, count, examined }: Evidence): string {
  const isAll = sample.bins.length === count - examined.unrecorded;
  return isAll ? "" : " The dots are a sample that favours rare latencies.";
}
