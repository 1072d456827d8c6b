/** The axes of a plot: where their ticks go, and how their values are written. */
import type uPlot from "uplot";

import { themeColour } from "../shell/theme";
import { count, duration, figure, moment } from "./units";

export interface Axis {
  /** A time is in milliseconds since 1970, and a duration in microseconds. */
  unit: "time" | "duration" | "count" | "number";
  label?: string;
  /** Its values must then be above zero. */
  isLogarithmic?: boolean;
}

const WRITERS = { time: moment, duration, count, number: figure };

const decades = (from: number, to: number): number[] =>
  Array.from({ length: to - from + 1 }, (_, index) => 10 ** (from + index));
const roundSteps = (from: number, to: number): number[] =>
  decades(from, to).flatMap((decade) => [decade, 2 * decade, 5 * decade]);

const MINUTE_US = 60e6;
const LONG_STEPS_US = [0.5, 1, 2, 5, 10, 30, 60, 120, 360, 1440, 14400].map((m) => m * MINUTE_US);
const STEPS = new Map([
  ["count", roundSteps(0, 18)],
  ["duration", [...roundSteps(-3, 6), 1e7, ...LONG_STEPS_US, ...roundSteps(12, 18)]],
]);

export function written(axis: Axis, value: number): string {
  return WRITERS[axis.unit](value);
}

/** About `most` round values between two that are above zero, evenly spaced in proportion. */
export function logarithmicTicks(min: number, max: number, most: number): number[] {
  const powers = decades(Math.floor(Math.log10(min)), Math.ceil(Math.log10(max)));
  const between = (factors: number[]) =>
    powers.flatMap((p) => factors.map((f) => p * f)).filter((tick) => tick >= min && tick <= max);
  const choices = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map(between);
  const sparse = between([1]);
  const ticks =
    choices.find((choice) => choice.length <= most) ??
    sparse.filter((_, index) => index % Math.ceil(sparse.length / most) === 0);
  return ticks.length > 1 ? ticks : [min, max];
}

function timeTicks(_: uPlot, ticks: number[], _axis: number, _gap: number, stepMs: number) {
  const spansDays = (ticks.at(-1) ?? 0) - (ticks[0] ?? 0) >= 86400e3;
  const format = new Intl.DateTimeFormat(undefined, {
    ...(spansDays && { month: "short", day: "numeric" }),
    ...(stepMs < 86400e3 && { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
    ...(stepMs < 60e3 && { second: "2-digit" }),
    ...(stepMs < 1e3 && { fractionalSecondDigits: 3 }),
  });
  return ticks.map((tick) => format.format(tick));
}

/** Wide enough for the longest of the ticks' labels. */
function labelWidth(_: uPlot, labels: string[] | null): number {
  return 14 + 7 * Math.max(4, ...(labels ?? []).map((label) => label.length));
}

export function axisOptions(axis: Axis, isUpright: boolean): uPlot.Axis {
  const font = `12px ${themeColour("--sans")}`;
  const space = isUpright ? 36 : 90;
  const steps = STEPS.get(axis.unit);
  const options: uPlot.Axis = {
    font,
    labelFont: font,
    label: axis.label,
    labelSize: 18,
    space,
    size: isUpright ? labelWidth : 28,
    stroke: themeColour("--muted"),
    grid: { show: isUpright, stroke: themeColour("--sunken"), width: 1 },
    ticks: { show: !isUpright, stroke: themeColour("--line"), width: 1, size: 4 },
    border: { show: !isUpright, stroke: themeColour("--line"), width: 1 },
    values:
      axis.unit === "time"
        ? timeTicks
        : (_, ticks) => ticks.map((t) => (t ? written(axis, t) : "0")),
    filter: (_, ticks) => ticks,
  };
  if (!axis.isLogarithmic) return steps ? { ...options, incrs: steps } : options;
  const most = (plot: uPlot) => Math.max(2, (isUpright ? plot.height : plot.width) / space - 1);
  return { ...options, splits: (plot, _, min, max) => logarithmicTicks(min, max, most(plot)) };
}

/** An upright, linear scale takes in zero, so that heights compare. */
export function scaleOptions(axis: Axis, isUpright: boolean): uPlot.Scale {
  const range = (_: uPlot, least: number | null, most: number | null): uPlot.Range.MinMax => {
    if (least === null || most === null) return [1, 10];
    if (axis.isLogarithmic) return [least / 1.1, most * 1.1];
    if (isUpright) return [Math.min(least, 0) * 1.05, Math.max(most, 0) * 1.05 || 1];
    const margin = (most - least) / 100 || (axis.unit === "time" ? 1000 : 1);
    // uPlot would carry a fraction of a millisecond into every tick, and so miss the round times.
    if (axis.unit === "time") return [Math.floor(least - margin), Math.ceil(most + margin)];
    return [least - margin, most + margin];
  };
  return { time: axis.unit === "time", distr: axis.isLogarithmic ? 3 : 1, range };
}
