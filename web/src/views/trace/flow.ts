/** A request as a graph. A step is a span, or all the repeats of one; kernel states have none. */
import type { Folds } from "./folds";
import { has, isState, lengthOf, neighbour, type Span, type Trace } from "./trace";

export const STEPS_MAX = 120;

export interface Step {
  id: string;
  lead: Span;
  spans: Span[];
  parent?: Step;
  inner: Step[];
  isRepeated: boolean;
  criticalUs: number;
  /** Never more than its parent's, so that the heaviest steps form a tree. */
  weight: number;
}

export interface Arrow {
  from: string;
  to: string;
  kind: "critical" | "whole" | "unawaited";
}

export interface Flow {
  steps: Step[];
  /** Where several branches of a step end, by their ids. */
  joins: string[];
  arrows: Arrow[];
  stepOf: Map<Span, Step>;
  omitted: number;
}

function findSteps({ spans }: Trace, folds: Folds): Step[] {
  const steps = new Map<string, Step>();
  const stepAt: (Step | undefined)[] = [];
  for (const span of spans) {
    const parent = span.parent && stepAt[span.parent.index];
    if (isState(span) || (span.parent && !parent)) {
      stepAt.push(undefined);
      continue;
    }
    const foldStart = folds.get(span)?.members[0];
    const place = parent?.isRepeated ? `in ${parent.id}` : (foldStart ?? span).index;
    const key = `${place} ${span.frame}`;
    const step = steps.get(key) ?? {
      id: String(span.index),
      lead: span,
      spans: [],
      parent,
      inner: [],
      isRepeated: foldStart !== undefined || parent?.isRepeated === true,
      criticalUs: 0,
      weight: 0,
    };
    step.spans.push(span);
    step.criticalUs += span.criticalUs;
    step.weight += lengthOf(span);
    steps.set(key, step);
    stepAt.push(step);
  }
  return [...steps.values()];
}

/** The critical path first, and then the longest. They stay in their order. */
function heaviest(steps: Step[]): Step[] {
  for (const step of steps) step.weight = Math.min(step.weight, step.parent?.weight ?? Infinity);
  const ranked = steps.toSorted((a, b) => b.criticalUs - a.criticalUs || b.weight - a.weight);
  return ranked.slice(0, STEPS_MAX).sort((a, b) => a.lead.index - b.lead.index);
}

/** For each span, its nearest neighbour on that side that has a step. */
function shownNeighbours(trace: Trace, stepOf: Flow["stepOf"], side: "after" | "before") {
  const nearest = new Map<Span, Span | undefined>();
  for (const span of side === "after" ? trace.spans : trace.spans.toReversed()) {
    const next = neighbour(trace, span, side);
    if (next) nearest.set(span, stepOf.has(next) ? next : nearest.get(next));
  }
  return nearest;
}

class Arrows {
  readonly byEnds = new Map<string, Arrow>();

  /** Between the same two steps, the critical path prevails. */
  add(from: string, to: string, kind: Arrow["kind"]): void {
    const ends = `${from}>${to}`;
    if (from !== to && (kind === "critical" || !this.byEnds.has(ends)))
      this.byEnds.set(ends, { from, to, kind });
  }
}

function kindBetween(...spans: Span[]): Arrow["kind"] {
  return spans.every((span) => span.criticalUs > 0) ? "critical" : "whole";
}

function connect(trace: Trace, steps: Step[], stepOf: Flow["stepOf"]) {
  const after = shownNeighbours(trace, stepOf, "after");
  const before = shownNeighbours(trace, stepOf, "before");
  const arrows = new Arrows();
  const joins: string[] = [];
  const exits = new Map<Step | undefined, string>();
  const exitOf = (span: Span) => exits.get(stepOf.get(span)) ?? "";

  const follow = (earlier: Span | undefined, later: Span | undefined, isLast: boolean) => {
    const step = later && stepOf.get(later);
    if (!earlier || !step || step === stepOf.get(earlier)) return;
    arrows.add(exitOf(earlier), step.id, isLast ? kindBetween(earlier, later) : "whole");
  };
  for (const step of steps.toReversed()) {
    const tails = new Map<string, Arrow["kind"]>();
    for (const inner of step.inner) {
      for (const span of inner.spans) {
        if (has(span, "unawaited")) {
          arrows.add(step.id, inner.id, "unawaited");
          continue;
        }
        const next = before.get(span);
        if (!after.get(span)) arrows.add(step.id, inner.id, kindBetween(span));
        follow(after.get(span), span, true);
        follow(span, next, false);
        if (!next && tails.get(exitOf(span)) !== "critical")
          tails.set(exitOf(span), kindBetween(span));
      }
    }
    const exit = tails.size > 1 ? `end of ${step.id}` : ([...tails.keys()][0] ?? step.id);
    if (tails.size > 1) joins.push(exit);
    tails.forEach((kind, tail) => arrows.add(tail, exit, kind));
    exits.set(step, exit);
  }
  return { joins, arrows: [...arrows.byEnds.values()] };
}

export function flowOf(trace: Trace, folds: Folds): Flow {
  const all = findSteps(trace, folds);
  const steps = heaviest(all);
  const stepOf = new Map<Span, Step>();
  for (const step of steps) {
    step.parent?.inner.push(step);
    step.spans.forEach((span) => stepOf.set(span, step));
  }
  return { steps, stepOf, omitted: all.length - steps.length, ...connect(trace, steps, stepOf) };
}
