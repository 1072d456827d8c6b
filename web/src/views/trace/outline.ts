/** Which spans and folds have a row. Spans begin open; folds and kernel states begin closed. */
import type { Fold, Folds } from "./folds";
import { cell, isState, lengthOf, type Span, type Trace } from "./trace";

/** Of the request. Most kernel states are far briefer, and would bury the rest. */
const BRIEF_SHARE = 0.01;

export type Item = Span | Fold;

export interface Outline {
  trace: Trace;
  folds: Folds;
  /** Those that are not as they began. */
  toggled: ReadonlySet<Item>;
  hasBriefStates?: boolean;
}

export interface Row {
  item: Item;
  depth: number;
}

export const isFold = (item: Item): item is Fold => "members" in item;
export const spansOf = (item: Item): Span[] => (isFold(item) ? item.members : [item]);
export const leadOf = (item: Item): Span => cell(spansOf(item), 0);

const beginsClosed = (item: Item) => isFold(item) || isState(item);

function isOmitted({ trace, hasBriefStates }: Outline, span: Span): boolean {
  const isBrief = lengthOf(span) < lengthOf(trace.root) * BRIEF_SHARE;
  return isBrief && !hasBriefStates && isState(span) && span.parent !== undefined;
}

/** Undefined if there is nothing in it. */
export function isOpen(outline: Outline, item: Item): boolean | undefined {
  if (!isFold(item) && item.children.every((child) => isOmitted(outline, child))) return undefined;
  return outline.toggled.has(item) === beginsClosed(item);
}

export function containerOf({ folds }: Outline, item: Item): Item | undefined {
  return isFold(item) ? leadOf(item).parent : (folds.get(item) ?? item.parent);
}

export function rowsOf(outline: Outline): Row[] {
  const { spans } = outline.trace;
  const depths = new Int32Array(spans.length);
  const rows: Row[] = [];
  for (let index = 0; index < spans.length;) {
    const span = cell(spans, index);
    const fold = outline.folds.get(span);
    const outer = span.parent ? (depths[span.parent.index] ?? 0) + 1 : 0;
    if (fold?.members[0] === span) rows.push({ item: fold, depth: outer });
    if (fold && !isOpen(outline, fold)) {
      index = fold.beyond;
      continue;
    }
    if (isOmitted(outline, span)) {
      index = span.beyond;
      continue;
    }
    const depth = fold ? outer + 1 : outer;
    depths[index] = depth;
    rows.push({ item: span, depth });
    index = isOpen(outline, span) ? index + 1 : span.beyond;
  }
  return rows;
}

export function withToggled(outline: Outline, items: Item[]): Outline {
  if (!items.length) return outline;
  const toggled = new Set(outline.toggled);
  for (const item of items) if (!toggled.delete(item)) toggled.add(item);
  return { ...outline, toggled };
}

export function withRevealed(given: Outline, item: Item): Outline {
  const outline = isOmitted(given, leadOf(item)) ? { ...given, hasBriefStates: true } : given;
  const closed: Item[] = [];
  for (let at = containerOf(outline, item); at; at = containerOf(outline, at)) {
    if (!isOpen(outline, at)) closed.push(at);
  }
  return withToggled(outline, closed);
}

export function withAllOpen(outline: Outline): Outline {
  const states = outline.trace.spans.filter(isState);
  return { ...outline, toggled: new Set([...outline.folds.values(), ...states]) };
}

/** All but the roots, which would leave nothing to see. */
export function withAllClosed(outline: Outline): Outline {
  const inner = outline.trace.spans.filter((span) => span.parent && !isState(span));
  return { ...outline, toggled: new Set(inner) };
}
