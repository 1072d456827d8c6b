import type { JSX, TargetedPointerEvent } from "preact";
import { useState } from "preact/hooks";

import { duration, durationChange } from "../../parts/units";
import { lengthOf, type Period } from "./trace";
import { shareAt, ticksOf } from "./zoom";

const DRAG_MIN_SHARE = 0.01;
/** A label any further right would be cut off. */
const LAST_LABEL_SHARE = 0.88;

const percentage = (share: number) => `${share * 100}%`;

function shareUnder(event: TargetedPointerEvent<HTMLElement>): number {
  const { left, width } = event.currentTarget.getBoundingClientRect();
  return Math.min(Math.max((event.clientX - left) / width, 0), 1);
}

/** Far into a zoom, three digits would read alike, so labels then count from the first. */
function labelsOf(shown: Period): { share: number; text: string }[] {
  const ticks = ticksOf(shown).filter((tick) => shareAt(shown, tick) < LAST_LABEL_SHARE);
  const isRelative = new Set(ticks.map(duration)).size < ticks.length;
  return ticks.map((tick, index) => ({
    share: shareAt(shown, tick),
    text: isRelative && index ? durationChange(tick - (ticks[0] ?? 0)) : duration(tick),
  }));
}

interface AxisProps {
  shown: Period;
  show: (period: Period) => void;
}

export function Axis({ shown, show }: AxisProps): JSX.Element {
  const [drag, setDrag] = useState<{ from: number; to: number }>();
  const left = drag ? Math.min(drag.from, drag.to) : 0;
  const width = drag ? Math.abs(drag.to - drag.from) : 0;
  const finish = () => {
    const start = shown.start + left * lengthOf(shown);
    if (width > DRAG_MIN_SHARE) show({ start, end: start + width * lengthOf(shown) });
    setDrag(undefined);
  };
  return (
    <div
      class="axis"
      role="columnheader"
      title="Time since the request began. Drag to zoom."
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        setDrag({ from: shareUnder(event), to: shareUnder(event) });
      }}
      onPointerMove={(event) => drag && setDrag({ ...drag, to: shareUnder(event) })}
      onLostPointerCapture={finish}
    >
      {labelsOf(shown).map(({ share, text }) => (
        <span key={share} class="tick" style={{ left: percentage(share) }}>
          {text}
        </span>
      ))}
      {drag && <span class="drag" style={{ left: percentage(left), width: percentage(width) }} />}
    </div>
  );
}
