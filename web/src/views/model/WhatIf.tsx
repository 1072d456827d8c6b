import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import type { Model } from "../../api/model";
import { useSource } from "../../api/source";
import { useAnswer } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { Card } from "../../parts/Card";
import { Notice } from "../../parts/Notice";
import { groupFlag, shellWord } from "../../parts/shellWord";
import { counted, duration } from "../../parts/units";
import { amendAddress, type ViewProps } from "../../shell/address";
import { Prediction } from "./Prediction";

const USUAL_FACTORS = [0, 0.5, 2, 4];
const FIRST_CHANGE = "0.5x";

interface Question {
  model: Model;
  segment: string;
  /** As --what-if has it: 0.5x, +100ms. */
  change: string;
}

function OtherChange({ change, isPreset }: { change: string; isPreset: boolean }): JSX.Element {
  const [typed, setTyped] = useState("");
  useLayoutEffect(() => setTyped(isPreset ? "" : change), [change, isPreset]);
  const submit = (event: Event) => {
    event.preventDefault();
    amendAddress({ change: typed.replaceAll(" ", "").replace("×", "x") });
  };
  return (
    <form class="row" onSubmit={submit}>
      <input
        aria-label="Another factor, or a time to add"
        placeholder="+100ms, -20ms, 0.8x"
        size={17}
        required
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <button>Predict</button>
    </form>
  );
}

function Controls({ model, segment, change }: Question): JSX.Element {
  const canAsk = useSource().kind !== "report";
  const held = model.what_if_grid?.predictions ?? [];
  const offered = new Set([...(canAsk ? model.slack : held).map((each) => each.segment), segment]);
  const factors = canAsk ? USUAL_FACTORS : [...new Set(held.map(({ factor }) => factor))];
  return (
    <div class="row what-if">
      <select
        aria-label="Segment"
        value={segment}
        onChange={(event) => amendAddress({ segment: event.currentTarget.value })}
      >
        {[...offered].map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <span class="muted">took</span>
      {factors.map((factor) => (
        <button
          key={factor}
          aria-pressed={change === `${factor}x`}
          onClick={() => amendAddress({ change: `${factor}x` })}
        >
          {factor}×
        </button>
      ))}
      {canAsk && (
        <OtherChange change={change} isPreset={factors.some((each) => change === `${each}x`)} />
      )}
    </div>
  );
}

function Answer({ model, segment, change, group }: Question & { group: string }): JSX.Element {
  const canAsk = useSource().kind !== "report";
  const grid = model.what_if_grid;
  const held = grid?.predictions.find(
    (each) => each.segment === segment && change === `${each.factor}x`,
  );
  const whatIf = `${segment}=${change}`;
  const outcome = useAnswer<Model>(
    canAsk && !held ? { route: "/model", parameters: { group, what_if: whatIf } } : undefined,
  );
  if (grid && held)
    return (
      <>
        <Prediction changes={[held]} now={grid} predicted={held} />
        {grid.count < model.latency.count && (
          <p class="muted">From a sample of {counted(grid.count, "request")}.</p>
        )}
      </>
    );
  if (!canAsk)
    return (
      <Notice>
        A report holds predictions for the most critical segments only. For this one, run{" "}
        <code>pythia model INPUT --what-if {shellWord(whatIf) + groupFlag(group)}</code>.
      </Notice>
    );
  return (
    <Answered outcome={outcome}>
      {({ latency, what_if }) => (
        <Prediction changes={what_if.changes} now={latency} predicted={what_if} />
      )}
    </Answered>
  );
}

interface WhatIfProps extends ViewProps {
  model: Model;
  group: string;
  segment: string;
}

export function WhatIf({ model, group, segment, parameters }: WhatIfProps): JSX.Element {
  const { latency, what_if: given } = model;
  // The report of a command with --what-if opens with that.
  const showsGiven =
    given.changes.length > 0 && !parameters.has("segment") && !parameters.has("change");
  const change = showsGiven ? "" : (parameters.get("change") ?? FIRST_CHANGE);
  const times = showsGiven ? undefined : model.slack.find((each) => each.segment === segment);
  return (
    <Card
      title="What if"
      hint="Each request is timed again. A span changes with all that it calls; queues between requests are not predicted."
    >
      <Controls model={model} segment={segment} change={change} />
      <div class="stack what-if-answer">
        {showsGiven ? (
          <Prediction changes={given.changes} now={latency} predicted={given} />
        ) : (
          <Answer model={model} segment={segment} change={change} group={group} />
        )}
        {times && times.delay_us > times.critical_us && (
          <p class="muted">
            Most of its time on the path, {duration(times.delay_us)}, is the delay after what it
            waits for. A change applies to its work, and not to that.
          </p>
        )}
      </div>
    </Card>
  );
}
