/** The period that the waterfall shows. */
import { lengthOf, type Period, type Trace } from "./trace";

const NARROWEST_US = 0.01;
const AFTERMATH_MAX = 4;
const TICKS_MAX = 6;

export function within(period: Period, extent: Period): Period {
  const length = Math.min(Math.max(lengthOf(period), NARROWEST_US), lengthOf(extent));
  const start = Math.max(Math.min(period.start, extent.end - length), extent.start);
  return { start, end: start + length };
}

/** All of it, unless what goes on outside the request would dwarf that. */
export function usualZoom({ root, extent }: Trace): Period {
  const isDwarfed = lengthOf(root) > 0 && lengthOf(extent) > lengthOf(root) * AFTERMATH_MAX;
  return isDwarfed ? { start: root.start, end: root.end } : extent;
}

/** `fixed` stays where it is on the screen. */
export function scaled({ start, end }: Period, factor: number, fixed: number): Period {
  return { start: fixed - (fixed - start) * factor, end: fixed + (end - fixed) * factor };
}

export function panned(period: Period, share: number): Period {
  const step = lengthOf(period) * share;
  return { start: period.start + step, end: period.end + step };
}

export const middleOf = ({ start, end }: Period): number => (start + end) / 2;
export const shareAt = (shown: Period, us: number): number => (us - shown.start) / lengthOf(shown);

export function ticksOf(shown: Period): number[] {
  const least = lengthOf(shown) / TICKS_MAX;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
  const first = Math.ceil(shown.start / step);
  const length = Math.floor(shown.end / step) - first + 1;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

export function zoomText({ start, end }: Period): string {
  return `${Number(start.toFixed(3))}_${Number(end.toFixed(3))}`;
}

export function parseZoom(text: string | null, trace: Trace): Period {
  const [start = NaN, end = NaN] = text?.split("_").map(Number) ?? [];
  return Number.isFinite(end - start) && start < end
    ? within({ start, end }, trace.extent)
    : usualZoom(trace);
}
