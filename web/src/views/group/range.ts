/** A run of the histogram's bins. The address has it as durations, since a server's bins move. */
import type { Evidence, Histogram } from "../../api/evidence";
import { duration } from "../../parts/units";
import { amendAddress } from "../../shell/address";

export interface Range {
  first: number;
  last: number;
}

export function holds(range: Range | undefined, bin: number): boolean {
  return !!range && bin >= range.first && bin <= range.last;
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function countIn(counts: number[], range: Range): number {
  return sum(counts.slice(range.first, range.last + 1));
}

/** In microseconds. An end is open where no request lies beyond it, and so takes in new ones. */
export function boundsOf(histogram: Histogram, range: Range): { from?: number; to?: number } {
  const rounded = (bin: number) => Number(histogram.bounds_us[bin]?.toPrecision(5));
  const isTop = histogram.counts.every((count, bin) => !count || bin <= range.last);
  return {
    from: range.first > 0 ? rounded(range.first) : undefined,
    to: isTop ? undefined : rounded(range.last + 1),
  };
}

export function rangeName(histogram: Histogram, range: Range): string {
  const { from, to } = boundsOf(histogram, range);
  if (from && to) return `${duration(from)} to ${duration(to)}`;
  if (to) return `under ${duration(to)}`;
  return from ? `over ${duration(from)}` : "of any latency";
}

export function selectRange(histogram: Histogram, range: Range | undefined): void {
  const bounds = range && boundsOf(histogram, range);
  amendAddress({ from_us: bounds && (bounds.from ?? 0), to_us: bounds?.to });
}

/** The bins between the bounds that are nearest to those in the address. */
export function selectedRange(histogram: Histogram, address: URLSearchParams): Range | undefined {
  const from = Number(address.get("from_us") ?? 0);
  const to = Number(address.get("to_us") ?? Infinity);
  if (!(address.has("from_us") || address.has("to_us")) || !(from < to)) return undefined;

  const bounds = histogram.bounds_us;
  if (from > (bounds.at(-1) ?? 0) || to < (bounds[0] ?? 0)) return undefined;
  const middles = histogram.counts.map((_, bin) =>
    Math.sqrt((bounds[bin] ?? 0) * (bounds[bin + 1] ?? 0)),
  );
  const first = Math.min(middles.filter((middle) => middle < from).length, middles.length - 1);
  return { first, last: Math.max(first, middles.filter((middle) => middle <= to).length - 1) };
}

/** The last bins, which have at least this share of the requests. */
export function slowest({ histogram: { counts } }: Evidence, share: number): Range {
  const last = counts.length - 1;
  const isEnough = (_: number, first: number) =>
    countIn(counts, { first, last }) >= share * sum(counts);
  return { first: counts.findLastIndex(isEnough), last };
}
