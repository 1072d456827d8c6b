/** Repeated calls: siblings that go through the same few operations, round after round. */
import { cell, type Span, type Trace } from "./trace";

const ROUNDS_MIN = 4;
const CALLS_PER_ROUND_MAX = 4;

export interface Fold {
  members: Span[];
  /** The first. */
  round: Span[];
  /** The index that follows the members' descendants. */
  beyond: number;
}

/** From each folded span to its fold. */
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

export function findFolds({ spans }: Trace): Folds {
  const folds: Folds = new Map();
  for (const { children } of spans) {
    for (let first = 0; first + ROUNDS_MIN <= children.length;) {
      const fold = foldAt(children, first);
      fold?.members.forEach((member) => folds.set(member, fold));
      first += fold?.members.length ?? 1;
    }
  }
  return folds;
}

export const roundsOf = ({ members, round }: Fold): number => members.length / round.length;
