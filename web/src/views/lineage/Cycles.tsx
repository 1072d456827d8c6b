import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { Card } from "../../parts/Card";
import { count, counted, duration, moment } from "../../parts/units";
import { linkTo } from "../../shell/address";
import { pointKey, type Loop, type PointName, type Step } from "./loop";

const STEPS_AT_FIRST = 40;
const POINTS_AT_FIRST = 6;

const TITLES: Record<Step["action"], string> = {
  layer: "Asked the kernel what is waited for",
  survey: "Recorded a few requests in full",
  explore: "Looked for functions to probe",
  narrow: "Looked closer",
  defer: "Waited for room in the budget",
  throttle: "Changed the sampling",
  conclude: "Found the cause",
  dismiss: "Dropped the lead",
  end: "Saw the problem end",
};

/** The actions that have an outcome, sooner or later. */
const PROBING = new Set<Step["action"]>(["layer", "survey", "explore", "narrow"]);

const sentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

function titleOf({ action, enabled }: Step): string {
  const triesVariables = action === "narrow" && enabled.some(({ kind }) => kind === "variable");
  return triesVariables ? "Tried the variables" : TITLES[action];
}

const isOfSearch = ({ action }: Step) => action !== "throttle" && action !== "defer";

function PointList({ label, points }: { label: string; points: PointName[] }): JSX.Element {
  const [showsAll, setShowsAll] = useState(false);
  if (!points.length) return <></>;
  const shown = showsAll ? points : points.slice(0, POINTS_AT_FIRST);
  return (
    <>
      <dt>{label}</dt>
      <dd class="chips">
        {shown.map((point) => (
          <span key={pointKey(point)} class={`chip ${point.kind}`}>
            <span class="muted">{point.service}</span> {point.name}
          </span>
        ))}
        {shown.length < points.length && (
          <button class="small" onClick={() => setShowsAll(true)}>
            {count(points.length - shown.length)} more
          </button>
        )}
      </dd>
    </>
  );
}

function SlowRequest({ request }: { request: NonNullable<Step["slow_request"]> }): JSX.Element {
  const root = request.spans[0];
  return (
    <a href={linkTo("trace", { id: request.trace_id })}>
      A slow request{root && `, ${duration(root.duration_us)}`}
    </a>
  );
}

interface CycleProps {
  step: Step;
  /** Its neighbours, but for those of the budget. */
  previous?: Step;
  next?: Step;
  startMs: number;
  showsGroup: boolean;
}

/** A step's outcome is the evidence of the next, so each sentence is told only once. */
function Cycle({ step, previous, next, startMs, showsGroup }: CycleProps): JSX.Element {
  const isProbing = PROBING.has(step.action);
  const isWhyTold = isProbing && previous?.outcome === step.evidence;
  const isOutcomeTold = next && !PROBING.has(next.action) && next.evidence === step.outcome;
  const elapsedMs = Date.parse(step.time) - startMs;
  return (
    <li class={step.action}>
      <span class="cycle" title={`Cycle ${step.cycle}`}>
        {step.cycle}
      </span>
      <div class="row">
        <h3>{titleOf(step)}</h3>
        {step.sample_rate < 1 && <span class="tag">1 in {count(1 / step.sample_rate)}</span>}
        {step.slow_request && <SlowRequest request={step.slow_request} />}
        <time class="muted" dateTime={step.time} title={moment(step.time)}>
          {elapsedMs > 0 ? `+${duration(elapsedMs * 1000)}` : moment(step.time)}
        </time>
      </div>
      <dl>
        {showsGroup && step.group && (
          <>
            <dt>Requests</dt>
            <dd>{step.group}</dd>
          </>
        )}
        {!isWhyTold && (
          <>
            <dt>Why</dt>
            <dd>{sentence(step.evidence)}</dd>
          </>
        )}
        <PointList label="Turned on" points={step.enabled} />
        <PointList label="Turned off" points={step.disabled} />
        {step.outcome && !isOutcomeTold && (
          <>
            <dt>It showed</dt>
            <dd>{sentence(step.outcome)}</dd>
          </>
        )}
      </dl>
    </li>
  );
}

export function Cycles({ loop, group }: { loop: Loop; group?: string }): JSX.Element {
  const [limit, setLimit] = useState(STEPS_AT_FIRST);
  const steps = loop.lineage.filter((step) => !group || !step.group || step.group === group);
  const hidden = Math.max(steps.length - limit, 0);
  const shown = steps.slice(hidden);
  const before = (index: number) => shown.slice(0, index).filter(isOfSearch).at(-1);
  const startMs = Date.parse(loop.lineage[0]?.time ?? "");
  return (
    <Card title="Cycles" hint="What was turned on, why, and what it showed.">
      {!steps.length && (
        <p class="muted">Nothing has called for a search, so the loop has only watched.</p>
      )}
      {hidden > 0 && (
        <button onClick={() => setLimit(Infinity)}>Show {counted(hidden, "earlier step")}</button>
      )}
      {!hidden && loop.lineage_omitted > 0 && (
        <p class="muted">Left out: {counted(loop.lineage_omitted, "earlier step")}.</p>
      )}
      <ol class="cycles">
        {shown.map((step, index) => (
          <Cycle
            key={hidden + index}
            step={step}
            previous={before(index)}
            next={shown.slice(index + 1).find(isOfSearch)}
            startMs={startMs}
            showsGroup={!group && step.group !== before(index)?.group}
          />
        ))}
      </ol>
    </Card>
  );
}
