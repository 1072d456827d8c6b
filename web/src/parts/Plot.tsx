import "uplot/dist/uPlot.min.css";
import "./plot.css";

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";

import { themeColour, useTheme } from "../shell/theme";
import { axisOptions, scaleOptions, written, type Axis } from "./axes";

export interface Series {
  label: string;
  /** A variable of theme.css, such as "--accent". */
  colour: string;
  /** A line, unless it is said. */
  shape?: "line" | "dashes" | "dots" | "bars";
  /** One for each of `xs`; null leaves a gap. */
  values: (number | null)[];
}

interface PlotProps {
  /** What it shows, for those who cannot see it. */
  label: string;
  x: Axis;
  y: Axis;
  /** In rising order. */
  xs: number[];
  series: Series[];
  height?: number;
}

function seriesOptions({ colour, shape }: Series): uPlot.Series {
  const stroke = themeColour(colour);
  if (shape === "bars") {
    const paths = uPlot.paths.bars?.({ size: [0.8, 48] });
    return { fill: stroke, width: 0, paths, points: { show: false } };
  }
  if (shape === "dots")
    return { paths: () => null, points: { show: true, size: 5, width: 0, fill: `${stroke}b0` } };
  const dash = shape === "dashes" ? [6, 4] : [];
  return { stroke, width: 1.5, dash, points: { size: 4, width: 0, fill: stroke } };
}

function plotOptions(props: PlotProps, width: number, onPoint: (at?: number) => void) {
  return {
    width,
    height: props.height ?? 220,
    ms: 1,
    padding: [10, 36, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: { x: scaleOptions(props.x, false), y: scaleOptions(props.y, true) },
    axes: [axisOptions(props.x, false), axisOptions(props.y, true)],
    series: [{}, ...props.series.map(seriesOptions)],
    hooks: { setCursor: [(plot: uPlot) => onPoint(plot.cursor.idx ?? undefined)] },
  } satisfies uPlot.Options;
}

/** Names the series, and gives their values under the pointer. */
function Legend({ x, y, xs, series, at = -1 }: PlotProps & { at?: number }): JSX.Element {
  const place = xs[at];
  return (
    <figcaption class="legend">
      {series.map(({ label, colour, shape, values }, index) => (
        <span key={index}>
          <i class={shape ?? "line"} style={{ color: `var(${colour})` }} />
          {label} {values[at] != null && <b>{written(y, values[at])}</b>}
        </span>
      ))}
      {place !== undefined && <span>at {written(x, place)}</span>}
    </figcaption>
  );
}

/** A chart that fills its width and follows the theme. New data is drawn in place. */
export function Plot(props: PlotProps): JSX.Element {
  const { label, x, y, xs, series, height } = props;
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | undefined>(undefined);
  const [at, setAt] = useState<number | undefined>(undefined);
  const data: uPlot.AlignedData = [xs, ...series.map(({ values }) => values)];
  const look = JSON.stringify([useTheme(), x, y, height, series.map((s) => [s.colour, s.shape])]);

  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return;
    const made = new uPlot(plotOptions(props, element.clientWidth, setAt), data, element);
    const observer = new ResizeObserver(() =>
      made.setSize({ width: element.clientWidth, height: made.height }),
    );
    observer.observe(element);
    plot.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [look]);
  useLayoutEffect(() => plot.current?.setData(data), [xs, series]);

  return (
    <figure class="plot">
      <div ref={frame} role="img" aria-label={label} style={{ height: `${height ?? 220}px` }} />
      <Legend {...props} at={at} />
    </figure>
  );
}
