/** What sets the requests in a range of latency apart from the rest. */
import type { Evidence, SampledVariable, Step } from "../../api/evidence";
import { figure, percent } from "../../parts/units";
import { holds, sum, type Range } from "./range";

/** Kolmogorov and Smirnov's, for one chance in a hundred. */
const CRITICAL_DISTANCE = 1.63;

export interface Sides<Value> {
  inside: Value;
  rest: Value;
}

/** Mean times. The parts add up to the whole, and the one without a step is all other places. */
export interface Gap extends Sides<number> {
  parts: (Sides<number> & { step?: Step })[];
}

export interface Difference extends Sides<string> {
  variable: SampledVariable;
  /** From 0 for the same distribution to 1 for no overlap. */
  distance: number;
}

interface Reading {
  value: number;
  weight: number;
}

export const excess = ({ inside, rest }: Sides<number>): number => inside - rest;

/** Undefined if a side has no requests. */
export function gapOf({ histogram, path }: Evidence, range: Range): Gap | undefined {
  const mean = (values: number[], isInside: boolean) => {
    const weights = histogram.examined_counts.map((count, bin) =>
      holds(range, bin) === isInside ? count : 0,
    );
    return sum(weights.map((weight, bin) => weight * (values[bin] ?? 0))) / sum(weights);
  };
  const sides = (values: number[]) => ({ inside: mean(values, true), rest: mean(values, false) });
  const whole = sides(histogram.examined_means_us);
  if (Number.isNaN(excess(whole))) return undefined;

  const isLarge = (part: Sides<number>) => Math.abs(excess(part)) >= Math.abs(excess(whole)) / 100;
  const steps = path
    .map((step) => ({ step, ...sides(step.means_us) }))
    .filter(isLarge)
    .sort((a, b) => Math.abs(excess(b)) - Math.abs(excess(a)));
  const others = {
    inside: Math.max(whole.inside - sum(steps.map((part) => part.inside)), 0),
    rest: Math.max(whole.rest - sum(steps.map((part) => part.rest)), 0),
  };
  return { ...whole, parts: [...steps, others] };
}

/** In rising order, with weights that sum to 1. */
function readingsOf(
  { sample }: Evidence,
  variable: SampledVariable,
  has: (bin: number) => boolean,
) {
  const readings = variable.values.flatMap((value, index) =>
    value !== null && has(sample.bins[index] ?? 0)
      ? [{ value, weight: sample.weights[index] ?? 0 }]
      : [],
  );
  const total = sum(readings.map(({ weight }) => weight));
  return readings
    .map(({ value, weight }) => ({ value, weight: weight / total }))
    .sort((a, b) => a.value - b.value);
}

function quantile(readings: Reading[], fraction: number): number {
  let below = 0;
  return readings.find(({ weight }) => (below += weight) >= fraction)?.value ?? NaN;
}

/** For each value in rising order, how much more common it is inside. */
function surpluses({ inside, rest }: Sides<Reading[]>): [number, number][] {
  const byValue = new Map<number, number>();
  for (const { value, weight } of inside) byValue.set(value, (byValue.get(value) ?? 0) + weight);
  for (const { value, weight } of rest) byValue.set(value, (byValue.get(value) ?? 0) - weight);
  return [...byValue].sort(([a], [b]) => a - b);
}

function compareNumbers(variable: SampledVariable, sides: Sides<Reading[]>): Difference {
  let running = 0;
  const distance = Math.max(...surpluses(sides).map(([, more]) => Math.abs((running += more))));
  const describe = (readings: Reading[]) => {
    const [low, median, high] = [0.1, 0.5, 0.9].map((at) => figure(quantile(readings, at)));
    return low === high ? String(median) : `${String(median)} (${String(low)} to ${String(high)})`;
  };
  return { variable, distance, inside: describe(sides.inside), rest: describe(sides.rest) };
}

function compareCategories(variable: SampledVariable, sides: Sides<Reading[]>): Difference {
  const [category, distance] = surpluses(sides).reduce((a, b) => (b[1] > a[1] ? b : a));
  const describe = (readings: Reading[]) => {
    const share = sum(readings.map(({ value, weight }) => (value === category ? weight : 0)));
    return `${variable.categories[category] ?? ""} in ${percent(share)}`;
  };
  return { variable, distance, inside: describe(sides.inside), rest: describe(sides.rest) };
}

/** The variables that differ by more than chance, the most different first. */
export function differencesOf(evidence: Evidence, range: Range): Difference[] {
  const differences = evidence.variables.flatMap((variable) => {
    const inside = readingsOf(evidence, variable, (bin) => holds(range, bin));
    const rest = readingsOf(evidence, variable, (bin) => !holds(range, bin));
    if (!inside.length || !rest.length) return [];
    const compare = variable.categories.length ? compareCategories : compareNumbers;
    const difference = compare(variable, { inside, rest });
    const noise = Math.sqrt(sum([...inside, ...rest].map(({ weight }) => weight ** 2)));
    return difference.distance > CRITICAL_DISTANCE * noise ? [difference] : [];
  });
  return differences.sort((a, b) => b.distance - a.distance);
}
