import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { Finding } from "../../api/report";
import { Card } from "../../parts/Card";
import { count, counted } from "../../parts/units";
import { amendAddress } from "../../shell/address";
import { pointKey, type Choice, type LivePoint, type TypeTree } from "./loop";
import { outline, type Row } from "./outline";
import type { Controls, Steering } from "./useSteering";

const INDENT_PX = 14;
const DEEPEST_INDENT = 14;

function stateOf({ context, isOn }: Row, live?: LivePoint): string {
  if (context.state === "skeleton") return "always on";
  if (live?.choice === "on") return isOn ? "pinned, on" : "pinned";
  if (live?.choice === "off") return "banned";
  if (context.state === "none") return "no point";
  if (["pinned", "banned", "withdrawn"].includes(context.state)) return context.state;
  const rate = live?.sample_rate ?? context.sample_rate ?? 1;
  if (!isOn) return "off";
  return rate < 1 ? `on, 1 in ${count(1 / rate)}` : "on";
}

interface ChoicesProps {
  row: Row;
  choice: Choice;
  controls: Controls;
}

/** A button stays in place as its text changes, and so keeps the focus. */
function Choices({ row: { context }, choice, controls }: ChoicesProps): JSX.Element {
  if (context.state === "skeleton" || context.state === "none") return <></>;
  const button = (label: string, wanted: Choice) => {
    const isChosen = choice === wanted;
    const text = isChosen ? "Release" : label;
    return (
      <button
        class="small"
        aria-label={`${text} ${context.service} ${context.name}`}
        onClick={() => controls.choose(context, isChosen ? "auto" : wanted)}
      >
        {text}
      </button>
    );
  };
  return (
    <>
      {button("Pin", "on")}
      {button("Ban", "off")}
    </>
  );
}

interface ContextRowProps {
  row: Row;
  isBlamed: boolean;
  steering: Steering;
  onToggle: () => void;
}

function ContextRow({ row, isBlamed, steering, onToggle }: ContextRowProps): JSX.Element {
  const { context, depth, isOn, isOpen } = row;
  const live = steering.points.get(pointKey(context));
  return (
    <li class={isOn ? "on" : "off"} aria-level={depth + 1}>
      <span
        class="place"
        style={{ paddingLeft: `${Math.min(depth, DEEPEST_INDENT) * INDENT_PX}px` }}
      >
        {isOpen === undefined ? (
          <span class="fold" />
        ) : (
          <button
            class="fold quiet"
            aria-expanded={isOpen}
            aria-label={`What is beneath ${context.name}`}
            onClick={onToggle}
          />
        )}
        <span class={`lamp ${context.kind}`} />
        <span class="name">
          {row.showsService && <span class="muted">{context.service} </span>}
          {context.kind === "variable" ? <code>{context.name}</code> : context.name}
          {isBlamed && <span class="tag slow">finding</span>}
        </span>
      </span>
      <span class="state">{stateOf(row, live)}</span>
      {steering.controls && (
        <span class="choices">
          <Choices row={row} choice={live?.choice ?? "auto"} controls={steering.controls} />
        </span>
      )}
    </li>
  );
}

interface ContextTreeProps {
  tree: TypeTree;
  findings: Finding[];
  sought: string;
  steering: Steering;
}

export function ContextTree({ tree, findings, sought, steering }: ContextTreeProps): JSX.Element {
  const [opened, setOpened] = useState(new Map<string, boolean>());
  const rows = outline(tree.contexts, { points: steering.points, opened, sought });
  const isBlamed = ({ context: { kind, service, name } }: Row) =>
    kind === "span" &&
    findings.some(
      (finding) =>
        finding.group === tree.group &&
        !finding.link &&
        finding.service === service &&
        finding.operation === name,
    );
  const search = (
    <input
      type="search"
      aria-label="Find a point"
      placeholder="Find a point"
      value={sought}
      onInput={(event) => amendAddress({ find: event.currentTarget.value })}
    />
  );
  return (
    <Card
      title="Calling contexts"
      hint={`Of ${tree.group}. A diamond is a variable.`}
      controls={search}
    >
      <ul class="contexts">
        {rows.map((row) => (
          <ContextRow
            key={row.path}
            row={row}
            isBlamed={isBlamed(row)}
            steering={steering}
            onToggle={() => setOpened(new Map(opened).set(row.path, !row.isOpen))}
          />
        ))}
      </ul>
      {!rows.length && <p class="muted">No point here has such a name.</p>}
      {!tree.surveyed && (
        <p class="muted">No search has surveyed these requests, so only what was on is known.</p>
      )}
      {tree.contexts_omitted > 0 && (
        <p class="muted">Left out: {counted(tree.contexts_omitted, "more context")}.</p>
      )}
    </Card>
  );
}
