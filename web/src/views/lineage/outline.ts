/** A calling-context tree as the rows that are to be seen. */
import { pointKey, type Context, type LivePoint } from "./loop";

/** A tree of no more contexts than this is shown unfolded. */
const SMALL_TREE = 40;

export interface Row {
  context: Context;
  /** The same for as long as the context is in the tree. */
  path: string;
  depth: number;
  isOn: boolean;
  /** Undefined for a leaf. */
  isOpen?: boolean;
  showsService: boolean;
}

interface Outlining {
  points: Map<string, LivePoint>;
  /** By path: what the reader has opened or folded. */
  opened: Map<string, boolean>;
  /** Only the contexts whose names hold this are wanted, and the way to them. */
  sought: string;
}

function isOn(context: Context, points: Map<string, LivePoint>): boolean {
  return points.get(pointKey(context))?.on ?? ["skeleton", "pinned", "on"].includes(context.state);
}

/** Per context: whether one beneath it passes. Parents come before their children. */
function leadsTo(contexts: Context[], passes: (context: Context) => boolean): boolean[] {
  const leads = contexts.map(() => false);
  for (const [index, context] of [...contexts.entries()].reverse()) {
    if (context.parent !== null && (leads[index] || passes(context))) leads[context.parent] = true;
  }
  return leads;
}

export function outline(contexts: Context[], { points, opened, sought }: Outlining): Row[] {
  const matches = ({ service, name }: Context) =>
    `${service} ${name}`.toLowerCase().includes(sought.toLowerCase());
  const isSwitchedOn = (context: Context) => context.state !== "skeleton" && isOn(context, points);
  const leads = leadsTo(contexts, sought ? matches : isSwitchedOn);
  const children = new Map<number | null, [number, Context][]>();
  for (const [index, context] of contexts.entries()) {
    if (sought && !leads[index] && !matches(context)) continue;
    if (!children.has(context.parent)) children.set(context.parent, []);
    children.get(context.parent)?.push([index, context]);
  }

  const rows: Row[] = [];
  const waiting: { index: number; context: Context; parent?: Row }[] = [];
  const enter = (index: number | null, parent?: Row) => {
    for (const [child, context] of [...(children.get(index) ?? [])].reverse())
      waiting.push({ index: child, context, parent });
  };
  enter(null);
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { index, context, parent } = next;
    const path = (parent?.path ?? "") + pointKey(context);
    const isOpenAtFirst = !parent || contexts.length <= SMALL_TREE || !!leads[index];
    const row = {
      context,
      path,
      depth: parent ? parent.depth + 1 : 0,
      isOn: isOn(context, points),
      isOpen: children.has(index) ? !!sought || (opened.get(path) ?? isOpenAtFirst) : undefined,
      showsService: context.service !== parent?.context.service,
    };
    rows.push(row);
    if (row.isOpen) enter(index, row);
  }
  return rows;
}
