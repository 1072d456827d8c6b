import { Graph, layout } from "@dagrejs/dagre";
import type { EdgeLabel, GraphLabel, NodeLabel, Point } from "@dagrejs/dagre";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { Notice } from "../../parts/Notice";
import { count, counted, duration } from "../../parts/units";
import { flowOf, STEPS_MAX, type Flow, type Step } from "./flow";
import { lengthText, Service } from "./labels";
import { leadOf } from "./outline";
import { has, longest, overlapOf } from "./trace";
import type { Explorer } from "./useExplorer";

const STEP_SIZE = { width: 240, height: 44 };
const JOIN_SIZE = { width: 12, height: 12 };
const ARROW_KINDS = ["critical", "whole", "unawaited"];

function layOut({ steps, joins, arrows }: Flow) {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ nodesep: 20, ranksep: 24, marginx: 20, marginy: 20 });
  for (const { id } of steps) graph.setNode(id, { ...STEP_SIZE });
  for (const id of joins) graph.setNode(id, { ...JOIN_SIZE });
  for (const { from, to, kind } of arrows)
    graph.setEdge(from, to, { weight: kind === "critical" ? 4 : 1 });
  layout(graph);
  return graph;
}

/** Rounds the corners of a line. */
function curveThrough(points: Point[] = []): string {
  const parts = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (!index) return `M${x} ${y}`;
    return next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
  });
  return parts.join("");
}

interface StepBoxProps {
  explorer: Explorer;
  step: Step;
  place: NodeLabel;
  isSelected: boolean;
}

function StepBox({ explorer, step, place, isSelected }: StepBoxProps): JSX.Element {
  const { lead, spans } = step;
  const isBlamed = spans.some((span) => explorer.blame?.spans.has(span));
  const errors = spans.filter((span) => has(span, "error")).length;
  const name = spans.length > 1 ? `${count(spans.length)} × ${lead.operation}` : lead.name;
  const { busyUs, most } = useMemo(() => overlapOf(spans), [spans]);
  const offPath = lead.slack === null ? "unawaited" : "whole";
  const kind = isBlamed ? "at-fault" : step.criticalUs ? "critical" : offPath;
  const { x = 0, y = 0, width, height } = place;
  const box = { left: x - width / 2, top: y - height / 2, width, height };
  return (
    <button
      class={`step ${kind}`}
      style={Object.fromEntries(Object.entries(box).map(([side, px]) => [side, `${px}px`]))}
      title={name}
      aria-pressed={isSelected}
      onClick={() => explorer.select(longest(spans))}
    >
      <span>
        <span class="name">
          {spans.some((span) => explorer.found.has(span)) ? <mark>{name}</mark> : name}
        </span>
        {isBlamed && <span class="tag slow">at fault</span>}
      </span>
      <span>
        <Service trace={explorer.trace} span={lead} />
        {errors > 0 && <span class="tag slow">{counted(errors, "error")}</span>}
        {most > 1 && <span class="tag">{count(most)} at once</span>}
        {has(lead, "async") && <span class="tag">async</span>}
        <span class="number">{spans.length > 1 ? duration(busyUs) : lengthText(lead)}</span>
      </span>
    </button>
  );
}

function Lines({ flow, graph }: { flow: Flow; graph: ReturnType<typeof layOut> }): JSX.Element {
  return (
    <svg width={graph.graph().width} height={graph.graph().height} aria-hidden>
      {ARROW_KINDS.map((kind) => (
        <marker
          key={kind}
          id={`${kind}-head`}
          class={kind}
          markerUnits="userSpaceOnUse"
          markerWidth={8}
          markerHeight={8}
          refX={7}
          refY={4}
          orient="auto"
        >
          <path d="M0 0L8 4L0 8z" />
        </marker>
      ))}
      {flow.arrows.map(({ from, to, kind }) => (
        <path
          key={`${from}>${to}`}
          class={`arrow ${kind}`}
          d={curveThrough(graph.edge(from, to).points)}
          marker-end={`url(#${kind}-head)`}
        />
      ))}
      {flow.joins.map((id) => (
        <circle key={id} cx={graph.node(id).x} cy={graph.node(id).y} r={JOIN_SIZE.width / 2} />
      ))}
    </svg>
  );
}

export function FlowGraph({ explorer }: { explorer: Explorer }): JSX.Element {
  const { trace, outline, selected } = explorer;
  const flow = useMemo(() => flowOf(trace, outline.folds), [trace]);
  const graph = useMemo(() => layOut(flow), [flow]);
  const current = flow.stepOf.get(leadOf(selected));
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = scroller.current?.querySelector("[aria-pressed=true]");
    box?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [current]);

  return (
    <>
      {flow.omitted > 0 && (
        <Notice>
          The graph has the {STEPS_MAX} steps with most time, the critical path first, and leaves
          out {count(flow.omitted)}. The waterfall has all.
        </Notice>
      )}
      <div ref={scroller} class="flow" role="group" aria-label="Graph of the request">
        <div>
          <Lines flow={flow} graph={graph} />
          {flow.steps.map((step) => (
            <StepBox
              key={step.id}
              explorer={explorer}
              step={step}
              place={graph.node(step.id)}
              isSelected={step === current}
            />
          ))}
        </div>
      </div>
    </>
  );
}
