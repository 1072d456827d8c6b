import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

import type { Evidence, Histogram } from "../../api/evidence";
import { Bars } from "../../parts/Bars";
import { Card } from "../../parts/Card";
import { counted, duration, percent } from "../../parts/units";
import { LatencyAxis } from "./LatencyAxis";
import { countIn, holds, rangeName, selectRange, slowest, sum, type Range } from "./range";

const KEY_STEPS = new Map([
  ["ArrowLeft", -1],
  ["ArrowRight", 1],
  ["Home", -Infinity],
  ["End", Infinity],
]);

const between = (a: number, b: number): Range => ({ first: Math.min(a, b), last: Math.max(a, b) });

/** As in a text, a selection has an anchor, and an end that moves. */
function useBrush(histogram: Histogram, selected: Range | undefined) {
  const anchor = useRef(0);
  const [dragged, setDragged] = useState<Range | undefined>(undefined);
  const [pointed, setPointed] = useState<number | undefined>(undefined);
  const clamp = (bin: number) => Math.min(Math.max(bin, 0), histogram.counts.length - 1);
  const binAt = (event: PointerEvent) => {
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
    return clamp(Math.floor((histogram.counts.length * (event.clientX - left)) / width));
  };
  const handlers = {
    onPointerDown(event: PointerEvent) {
      if (event.button) return;
      (event.currentTarget as Element).setPointerCapture(event.pointerId);
      anchor.current = binAt(event);
      setDragged(between(anchor.current, anchor.current));
    },
    onPointerMove(event: PointerEvent) {
      setPointed(binAt(event));
      if (dragged) setDragged(between(anchor.current, binAt(event)));
    },
    onPointerUp(event: PointerEvent) {
      if (dragged) selectRange(histogram, between(anchor.current, binAt(event)));
      setDragged(undefined);
    },
    onPointerCancel: () => setDragged(undefined),
    onPointerLeave: () => setPointed(undefined),
    onKeyDown(event: KeyboardEvent) {
      const step = KEY_STEPS.get(event.key);
      if (event.key === "Escape") selectRange(histogram, undefined);
      if (!step || event.altKey) return;
      event.preventDefault();
      const { first, last } = selected ?? between(-1, -1);
      const [fixed, moving] = anchor.current <= first ? [first, last] : [last, first];
      const end = clamp(selected || step > 0 ? moving + step : histogram.counts.length + step);
      anchor.current = event.shiftKey && selected ? fixed : end;
      selectRange(histogram, between(anchor.current, end));
    },
  };
  return { range: dragged ?? selected, pointed, handlers };
}

function describe(histogram: Histogram, range: Range): string {
  const inside = countIn(histogram.counts, range);
  const share = percent(inside / sum(histogram.counts));
  return `${counted(Math.round(inside), "request")} (${share}) ${rangeName(histogram, range)}`;
}

interface HistogramProps {
  evidence: Evidence;
  range?: Range;
}

export function HistogramCard({ evidence, range: selected }: HistogramProps): JSX.Element {
  const { histogram } = evidence;
  const { counts } = histogram;
  const { range, pointed, handlers } = useBrush(histogram, selected);
  const width = (bins: number) => `${(100 * bins) / counts.length}%`;
  const shade = range && { left: width(range.first), width: width(range.last - range.first + 1) };
  const controls = (
    <>
      <button onClick={() => selectRange(histogram, slowest(evidence, 0.05))}>Slowest 5%</button>
      <button disabled={!selected} onClick={() => selectRange(histogram, undefined)}>
        Clear
      </button>
    </>
  );
  return (
    <Card title="Latency" hint="Drag over a range to compare it with the rest." controls={controls}>
      <div class="latency-chart">
        <span class="peak">{counted(Math.round(Math.max(...counts)), "request")}</span>
        <div
          class="brush"
          role="application"
          aria-label="Range of latency: arrows move it, Shift extends it, Escape clears it"
          tabIndex={0}
          {...handlers}
        >
          {shade && <div class="shade" style={shade} />}
          <Bars
            counts={counts}
            leastHeight={0.012}
            label={`Histogram from ${duration(evidence.min_us)} to ${duration(evidence.max_us)}`}
            isMarked={(bin) => holds(range, bin)}
          />
        </div>
        <LatencyAxis bounds={histogram.bounds_us} most={6} />
      </div>
      <p class="legend">
        <b aria-live="polite">{range && `Selected: ${describe(histogram, range)}`}</b>
        {!range && pointed !== undefined && describe(histogram, between(pointed, pointed))}
        {!range &&
          pointed === undefined &&
          "On a logarithmic scale. Shift and the arrows select too."}
      </p>
    </Card>
  );
}
