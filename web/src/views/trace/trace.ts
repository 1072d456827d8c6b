/** One request, from its columns to a tree. Nothing here recurses, as it may be very deep. */
import type { Attributes, Mark, Note, Process, RequestView } from "../../api/traces";

const UNNAMED = "(unnamed)";

/** In microseconds from the request's start. */
export interface Period {
  start: number;
  end: number;
}

export interface Span extends Period {
  index: number;
  id: string;
  name: string;
  /** The name without ids. */
  operation: string;
  process: Process;
  /** Equal for the spans of one operation in one service. */
  frame: number;
  parent?: Span;
  children: Span[];
  /** The index that follows its descendants. */
  beyond: number;
  slack: number | null;
  marks: Mark[];
  /** Its own stretches of the critical path. */
  stretches: Period[];
  /** On the critical path, with its descendants. */
  criticalUs: number;
}

export interface Trace {
  view: RequestView;
  /** In depth-first order. */
  spans: Span[];
  root: Span;
  /** From the first start to the last end. */
  extent: Period;
  /** Numbered in order of first sight. */
  services: Map<string, number>;
  notes: Map<number, Note>;
}

export const lengthOf = ({ start, end }: Period): number => end - start;
export const has = (span: Span, mark: Mark): boolean => span.marks.includes(mark);

/** It tells what a thread was doing during its parent's own time. */
export const isState = (span: Span): boolean => has(span, "kernel");

/** A kernel state's time is that of the span which it is a state of. */
export function ownerOf(span: Span): Span {
  let owner = span;
  while (owner.parent && isState(owner)) owner = owner.parent;
  return owner;
}

export function totalLength(periods: Period[]): number {
  return periods.reduce((sum, period) => sum + lengthOf(period), 0);
}

/** How long any of them ran, and the most that ran at once. */
export function overlapOf(periods: Period[]): { busyUs: number; most: number } {
  const starts = Float64Array.from(periods, (period) => period.start).sort();
  const ends = Float64Array.from(periods, (period) => period.end).sort();
  let [busyUs, most, ended] = [0, 1, 0];
  starts.forEach((start, index) => {
    // Times are exact to a nanosecond, and their sums are not.
    while ((ends[ended] ?? Infinity) < start + 0.0005) ended++;
    most = Math.max(most, index + 1 - ended);
    busyUs += (ends[index] ?? start) - Math.max(start, ends[index - 1] ?? start);
  });
  return { busyUs, most };
}

export function longest(spans: Span[]): Span {
  return spans.reduce((best, span) => (lengthOf(span) > lengthOf(best) ? span : best));
}

export function extentOf(periods: Period[]): Period {
  const extent = { start: Infinity, end: -Infinity };
  for (const { start, end } of periods) {
    extent.start = Math.min(extent.start, start);
    extent.end = Math.max(extent.end, end);
  }
  return extent;
}

export function cell<Value>(column: Value[], index: number): Value {
  const value = column[index];
  if (value === undefined) throw new Error(`a trace's column has no entry ${index}`);
  return value;
}

export function pairsOf({ texts }: RequestView, attributes: Attributes): [string, string][] {
  const text = (position: number) => cell(texts, cell(attributes, position));
  return Array.from({ length: attributes.length / 2 }, (_, i) => [text(2 * i), text(2 * i + 1)]);
}

export function attributesOf({ view }: Trace, span: Span): Map<string, string> {
  return new Map(pairsOf(view, cell(view.spans.attributes, span.index)));
}

/** The sibling that it waited for last, or the first that waited for it. */
export function neighbour(trace: Trace, span: Span, side: "after" | "before"): Span | undefined {
  const distance = trace.view.spans[side][span.index];
  return distance ? trace.spans[span.index + distance] : undefined;
}

function readSpans(view: RequestView, services: Trace["services"]): Span[] {
  const { spans: columns, texts, processes } = view;
  const spans: Span[] = [];
  columns.id.forEach((id, index) => {
    const start = cell(columns.start_us, index);
    const process = cell(processes, cell(columns.process, index));
    const operation = cell(columns.operation, index);
    const parent = cell(columns.parent, index);
    const span: Span = {
      index,
      id,
      name: cell(texts, cell(columns.name, index)) || UNNAMED,
      operation: cell(texts, operation),
      process,
      frame: operation * processes.length + (services.get(process.service) ?? 0),
      start,
      end: start + cell(columns.duration_us, index),
      parent: parent < 0 ? undefined : spans[parent],
      children: [],
      beyond: index + 1,
      slack: cell(columns.slack_us, index),
      marks: [],
      stretches: [],
      criticalUs: 0,
    };
    span.parent?.children.push(span);
    spans.push(span);
  });
  return spans;
}

function addPath(spans: Span[], { path }: RequestView): void {
  let start = 0;
  path.span.forEach((index, position) => {
    const span = cell(spans, index);
    const length = cell(path.duration_us, position);
    span.stretches.push({ start, end: start + length });
    span.criticalUs += length;
    start += length;
  });
}

export function readTrace(view: RequestView): Trace {
  const names = new Set(view.processes.map(({ service }) => service));
  const services = new Map([...names].map((name, index) => [name, index]));
  const spans = readSpans(view, services);
  addPath(spans, view);
  for (const [mark, marked] of Object.entries(view.marks)) {
    for (const index of marked) cell(spans, index).marks.push(mark as Mark);
  }
  for (const { parent, beyond, criticalUs } of spans.toReversed()) {
    if (!parent) continue;
    parent.beyond = Math.max(parent.beyond, beyond);
    parent.criticalUs += criticalUs;
  }
  const { start, end } = extentOf(spans);
  return {
    view,
    spans,
    root: cell(spans, 0),
    services,
    extent: { start, end: end > start ? end : start + 1 },
    notes: new Map(view.notes.map((note) => [note.span, note])),
  };
}

/** The spans that have this text in their name, service, id or an attribute, in any case. */
export function findSpans({ view, spans }: Trace, text: string): Span[] {
  const wanted = text.trim().toLowerCase();
  if (!wanted) return [];
  const holds = (text: string) => text.toLowerCase().includes(wanted);
  const isHeld = view.texts.map(holds);
  return spans.filter(
    ({ index, id, process }) =>
      isHeld[cell(view.spans.name, index)] === true ||
      id === wanted ||
      holds(process.service) ||
      cell(view.spans.attributes, index).some((text) => isHeld[text]),
  );
}
