/** Repeated calls: siblings that go through the same few operations, round after round. */
import { cell, isState, type Span, type Trace } from "./trace";

const ROUNDS_MIN = 4;
const CALLS_PER_ROUND_MAX = 4;

export interface Fold {
  members: Span[];
  /** The first. */
  round: Span[];
  /** The index that follows the members' descendants. */
  beyond: number;
}

/** From each member to its fold, and from the kernel states between members too. */
export type Folds = Map<Span, Fold>;

function foldAt(siblings: Span[], first: number): Fold | undefined {
  for (let calls = 1; calls <= CALLS_PER_ROUND_MAX; calls++) {
    let end = first + calls;
    while (end < siblings.length && siblings[end]?.frame === siblings[end - calls]?.frame) end++;
    const rounds = Math.floor((end - first) / calls);
    if (rounds < ROUNDS_MIN) continue;
    const members = siblings.slice(first, first + rounds * calls);
    const { beyond } = cell(members, members.length - 1);
    return { members, round: members.slice(0, calls), beyond };
  }
  return undefined;
}

function addFolds(folds: Folds, siblings: Span[]): void {
  const calls = siblings.filter((span) => !isState(span));
  for (let first = 0; first + ROUNDS_MIN <= calls.length;) {
    const fold = foldAt(calls, first);
    if (fold) folds.set(cell(calls, first), fold);
    first += fold?.members.length ?? 1;
  }
  let latest: Fold | undefined;
  for (const span of siblings) {
    latest = folds.get(span) ?? latest;
    if (latest && span.index < latest.beyond) folds.set(span, latest);
  }
}

export function findFolds({ spans }: Trace): Folds {
  const folds: Folds = new Map();
  for (const { children } of spans) if (children.length >= ROUNDS_MIN) addFolds(folds, children);
  return folds;
}

export const roundsOf = ({ members, round }: Fold): number => members.length / round.length;
