import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";

import type { Comparison, SideName, Times } from "../../api/comparison";
import { Card } from "../../parts/Card";
import { Change } from "../../parts/Change";
import { Facts } from "../../parts/Facts";
import { duration, durationChange } from "../../parts/units";
import { amendAddress } from "../../shell/address";
import { changeOf, growFlames, layOut, neighbour, type Box, type Flame } from "./flames";

const ROW_PX = 26;
/** More would leave too little contrast for the text. */
const DEEPEST_TINT_PERCENT = 58;
/** Of a request's time. Without it, the largest of mere noise would be as vivid as a regression. */
const VIVID_CHANGE_MIN = 0.1;

const fullName = ({ service, name }: Flame) => (service ? `${service}: ${name}` : name);

function tint(changeUs: number, scaleUs: number): string {
  const strength = DEEPEST_TINT_PERCENT * Math.min(Math.abs(changeUs) / (scaleUs || 1), 1) ** 0.7;
  const hue = changeUs > 0 ? "--series-5" : "--series-0";
  return `color-mix(in srgb, var(${hue}) ${strength.toFixed(1)}%, var(--sunken))`;
}

function Shift({ times }: { times: Times }): JSX.Element {
  return (
    <>
      {duration(times.before_us)} → {duration(times.after_us)} <Change us={changeOf(times)} />
    </>
  );
}

interface FlamesProps {
  boxes: Box[];
  current: Box;
  scaleUs: number;
  point: (flame: Flame) => void;
}

function Flames({ boxes, current, scaleUs, point }: FlamesProps): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const focus = (box: Box) => (frame.current?.children[boxes.indexOf(box)] as HTMLElement).focus();
  const onKeyDown = (event: KeyboardEvent, box: Box) => {
    if (event.key === "Escape") amendAddress({ zoom: undefined });
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    focus(neighbour(boxes, box, event.key) ?? box);
  };
  const height = `${ROW_PX * ((boxes.at(-1)?.row ?? 0) + 1)}px`;
  return (
    <div class="flames-window">
      <div ref={frame} class="flames" role="group" aria-label="Call paths" style={{ height }}>
        {boxes.map((box) => {
          const { flame, row, left, width } = box;
          const change = durationChange(changeOf(flame));
          return (
            <button
              key={flame.key}
              style={{
                top: `${row * ROW_PX}px`,
                left: `${100 * left}%`,
                width: `${100 * width}%`,
                background: tint(changeOf(flame.own), scaleUs),
              }}
              tabIndex={box === current ? 0 : -1}
              aria-label={`${fullName(flame)}, ${change}`}
              onClick={() => amendAddress({ zoom: flame.key })}
              onFocus={() => point(flame)}
              onPointerMove={() => point(flame)}
              onKeyDown={(event) => onKeyDown(event, box)}
            >
              <span>{flame.name}</span>
              <small>{flame.service}</small>
              <b>{change}</b>
            </button>
          );
        })}
      </div>
    </div>
  );
}

function Legend({ scaleUs }: { scaleUs: number }): JSX.Element {
  const stops = [-1, -0.5, 0, 0.5, 1].map((part) => tint(part * scaleUs, scaleUs));
  return (
    <div class="row muted flames-legend">
      {duration(scaleUs)} faster
      <span style={{ background: `linear-gradient(to right, ${stops.join(", ")})` }} />
      {duration(scaleUs)} slower
    </div>
  );
}

export function FlameGraph({
  comparison,
  zoom,
}: {
  comparison: Comparison;
  zoom: string;
}): JSX.Element {
  const flames = useMemo(() => growFlames(comparison.call_tree), [comparison]);
  const [side, setSide] = useState<SideName>("after");
  const [top] = flames;
  const mostChanged = flames.reduce((most, flame) =>
    Math.abs(changeOf(flame.own)) > Math.abs(changeOf(most.own)) ? flame : most,
  );
  const [pointed, point] = useState<Flame>();
  const zoomed = flames.find((flame) => flame.key === zoom) ?? top;
  const boxes = useMemo(() => layOut(zoomed, side), [zoomed, side]);
  const boxOf = (flame?: Flame) => boxes.find((box) => box.flame === flame);
  const current = boxOf(pointed) ?? boxOf(mostChanged) ?? boxOf(zoomed);
  if (!top.children.length || !current) return <></>;

  const scaleUs = Math.max(Math.abs(changeOf(mostChanged.own)), VIVID_CHANGE_MIN * top.before_us);
  const controls = (
    <>
      {zoomed !== top && (
        <button onClick={() => amendAddress({ zoom: undefined })}>Zoom out</button>
      )}
      <span class="muted">Width</span>
      {(["before", "after"] as const).map((each) => (
        <button key={each} class="side" aria-pressed={each === side} onClick={() => setSide(each)}>
          {comparison[each].name}
        </button>
      ))}
    </>
  );
  return (
    <Card
      title="Differential flame graph"
      hint="Width is time on the critical path. Colour is the change in a call's own time; its figure includes what it calls."
      controls={controls}
    >
      <Flames boxes={boxes} current={current} scaleUs={scaleUs} point={point} />
      <div class="flames-foot">
        <Facts
          facts={{
            Call: fullName(current.flame),
            "With what it calls": <Shift times={current.flame} />,
            "Its own time": current.flame !== top && <Shift times={current.flame.own} />,
          }}
        />
        <div>
          <Legend scaleUs={scaleUs} />
          <p class="muted">Click or Enter zooms, arrows move, Esc zooms out.</p>
        </div>
      </div>
    </Card>
  );
}
