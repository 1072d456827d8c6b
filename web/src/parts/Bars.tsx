import "./bars.css";

import type { JSX } from "preact";

interface BarsProps {
  counts: number[];
  label: string;
  /** Of a bar, as a part of the tallest, so that a single request in the tail shows. */
  leastHeight?: number;
  isMarked?: (bin: number) => boolean;
}

/** A histogram without axes, which fills the element around it. */
export function Bars({ counts, label, leastHeight = 0.04, isMarked }: BarsProps): JSX.Element {
  const most = Math.max(...counts);
  const bar = (count: number, bin: number) => {
    const height = Math.max(count / most, leastHeight);
    const place = { x: bin + 0.06, y: 1 - height, width: 0.88, height };
    return count > 0 && <rect key={bin} class={isMarked?.(bin) ? "marked" : ""} {...place} />;
  };
  const frame = { viewBox: `0 0 ${counts.length} 1`, preserveAspectRatio: "none" };
  return (
    <svg class="histogram-bars" role="img" aria-label={label} {...frame}>
      {counts.map(bar)}
    </svg>
  );
}
