import type { Point } from "@dagrejs/dagre";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import { timeOnPath, type Model, type Segment } from "../../api/model";
import { Card } from "../../parts/Card";
import { count, duration, percent } from "../../parts/units";
import { amendAddress } from "../../shell/address";
import { BOX, draw, type Drawing } from "./drawing";
import { linksAmong, linksOf, type LinkKind } from "./links";
import { usePane } from "./usePane";

const FEWEST_SHOWN = 30;
const SIZES = [FEWEST_SHOWN, 100, 300];
const DEEPEST_TINT_PERCENT = 45;

const MEANINGS: Record<LinkKind, string> = {
  wait: "happens before",
  presumed: "is presumed to happen before",
  call: "begins with",
  pipeline: "is pipelined into",
  exclusion: "never overlaps",
  indirect: "leads, through hidden segments, to",
};

/** "service:operation", or "task:start->end". */
function partsOf(name: string): [string, string] {
  const colon = name.indexOf(":");
  return [name.slice(0, Math.max(colon, 0)), name.slice(colon + 1).replace("->", " → ")];
}

interface SegmentBoxProps {
  segment: Segment;
  place: Point;
  /** Of the most that any segment has of the critical path. */
  weight: number;
  isChosen: boolean;
}

function SegmentBox({ segment, place, weight, isChosen }: SegmentBoxProps): JSX.Element {
  const [owner, work] = partsOf(segment.segment);
  const tint = (DEEPEST_TINT_PERCENT * weight).toFixed(1);
  const critical = `critical in ${percent(segment.criticality)}`;
  const onPath = duration(timeOnPath(segment));
  const label = `${segment.segment}: ${onPath} on the path, ${critical}, slack ${duration(segment.mean_us)}`;
  return (
    <button
      class="segment"
      style={{
        width: `${BOX.width}px`,
        height: `${BOX.height}px`,
        left: `${place.x - BOX.width / 2}px`,
        top: `${place.y - BOX.height / 2}px`,
        background: `color-mix(in srgb, var(--series-5) ${tint}%, var(--surface))`,
      }}
      title={label}
      aria-label={label}
      aria-pressed={isChosen}
      onClick={() => amendAddress({ segment: segment.segment })}
    >
      <b>{work}</b>
      <small>{owner}</small>
      <small>
        <span>{onPath}</span>
        <span>{critical}</span>
      </small>
      <i style={{ width: `${100 * segment.criticality}%` }} />
    </button>
  );
}

function Lines({ drawing, chosen }: { drawing: Drawing; chosen: string }): JSX.Element {
  return (
    <svg width={drawing.width} height={drawing.height} role="list" aria-label="Relations">
      <marker
        id="arrowhead"
        viewBox="0 0 8 8"
        refX="8"
        refY="4"
        markerUnits="userSpaceOnUse"
        markerWidth="8"
        markerHeight="8"
        orient="auto"
      >
        <path d="M0 0L8 4L0 8z" />
      </marker>
      {drawing.lines.map(({ from, to, kind, path }, index) => (
        <path
          key={index}
          class={`link ${kind} ${from === chosen || to === chosen ? "near" : ""}`}
          role="listitem"
          d={path}
          marker-end={kind === "exclusion" ? undefined : "url(#arrowhead)"}
        >
          <title>{`${from} ${MEANINGS[kind]} ${to}`}</title>
        </path>
      ))}
    </svg>
  );
}

function Legend({ drawing }: { drawing: Drawing }): JSX.Element {
  const kinds = new Set<string>(drawing.lines.map(({ kind }) => kind));
  return (
    <div class="row muted links-legend">
      {Object.entries(MEANINGS)
        .filter(([kind]) => kinds.has(kind))
        .map(([kind, meaning]) => (
          <span key={kind}>
            <svg width="28" height="8" aria-hidden="true">
              <path class={`link ${kind}`} d="M0 4H28" />
            </svg>
            {meaning}
          </span>
        ))}
    </div>
  );
}

function SizeChoice({ total, size }: { total: number; size: number }): JSX.Element {
  const offered = SIZES.filter((_, index) => (SIZES[index - 1] ?? 0) < total);
  return (
    <>
      <span class="muted">The most critical</span>
      {offered.map((each) => (
        <button
          key={each}
          aria-pressed={each === size}
          onClick={() => amendAddress({ shown: each })}
        >
          {count(Math.min(each, total))}
        </button>
      ))}
      <span class="muted">of {count(total)}</span>
    </>
  );
}

interface CausalGraphProps {
  model: Model;
  chosen: string;
  shown: number;
}

export function CausalGraph({ model, chosen, shown }: CausalGraphProps): JSX.Element {
  const size = SIZES.includes(shown) ? shown : FEWEST_SHOWN;
  const extra = model.slack.slice(size).find(({ segment }) => segment === chosen);
  const segments = [...model.slack.slice(0, size), ...(extra ? [extra] : [])];
  const drawing = useMemo(() => {
    const names = segments.map(({ segment }) => segment);
    return draw(names, linksAmong(new Set(names), linksOf(model)));
  }, [model, size, extra]);

  const { pane, zoom } = usePane(drawing, chosen);

  const most = Math.max(...segments.map(timeOnPath)) || 1;
  const placed = segments
    .map((segment) => ({ segment, place: drawing.places.get(segment.segment) ?? { x: 0, y: 0 } }))
    .sort((a, b) => a.place.y - b.place.y || a.place.x - b.place.x);
  return (
    <Card
      title="What waits for what"
      hint="A segment's tint is its time on the critical path, and its bar how often it is there. Choose one to change it."
      controls={
        model.slack.length > FEWEST_SHOWN && <SizeChoice total={model.slack.length} size={size} />
      }
    >
      <Legend drawing={drawing} />
      <div class="causal-pane" ref={pane}>
        <div class="causal-graph" style={{ width: `${drawing.width}px`, zoom }}>
          <Lines drawing={drawing} chosen={chosen} />
          {placed.map(({ segment, place }) => (
            <SegmentBox
              key={segment.segment}
              segment={segment}
              place={place}
              weight={timeOnPath(segment) / most}
              isChosen={segment.segment === chosen}
            />
          ))}
        </div>
      </div>
    </Card>
  );
}
