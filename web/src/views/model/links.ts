/** The lines of a model's graph, and what is left of them when only some segments are shown. */
import type { Model } from "../../api/model";

export type LinkKind = "wait" | "presumed" | "call" | "pipeline" | "exclusion" | "indirect";

export interface Link {
  from: string;
  to: string;
  kind: LinkKind;
}

/** A pipeline is between tasks; in a log, each is drawn at its most critical segment. */
function segmentOfTask(model: Model, task: string): string {
  const names = model.slack.map(({ segment }) => segment);
  return names.includes(task) ? task : (names.find((name) => name.startsWith(`${task}:`)) ?? task);
}

/** A call is drawn only to the children that wait for no sibling; the others follow from those. */
export function linksOf(model: Model): Link[] {
  const { happens_before: waits, mutual_exclusion, pipelines } = model.support;
  const waiting = new Set(waits.map(({ within, second }) => JSON.stringify([within, second])));
  const link = (from: string, to: string, kind: LinkKind) => ({ from, to, kind });
  return [
    ...waits.map(({ first, second, presumed }) =>
      link(first, second, presumed ? "presumed" : "wait"),
    ),
    ...model.calls
      .filter((pair) => !waiting.has(JSON.stringify(pair)))
      .map((pair) => link(...pair, "call")),
    ...pipelines.map(({ first, second }) =>
      link(segmentOfTask(model, first), segmentOfTask(model, second), "pipeline"),
    ),
    ...mutual_exclusion.map(({ first, second }) => link(first, second, "exclusion")),
  ].filter(({ from, to }) => from !== to);
}

function successorsOf(links: Link[]): Map<string, string[]> {
  const successors = new Map<string, string[]>();
  for (const { from, to, kind } of links) {
    if (kind === "exclusion") continue;
    if (!successors.has(from)) successors.set(from, []);
    successors.get(from)?.push(to);
  }
  return successors;
}

/** All that follows the starts, by ways that lead only through what `passes`. */
function reach(
  successors: Map<string, string[]>,
  starts: string[],
  passes: (name: string) => boolean,
): Set<string> {
  const reached = new Set(starts);
  for (const name of reached) {
    if (passes(name)) successors.get(name)?.forEach((next) => reached.add(next));
  }
  return reached;
}

/** A way through hidden segments becomes one indirect link, unless the shown ones imply it. */
export function linksAmong(shown: Set<string>, links: Link[]): Link[] {
  const direct = links.filter(({ from, to }) => shown.has(from) && shown.has(to));
  const all = successorsOf(links);
  const isHidden = (name: string) => !shown.has(name);
  const indirect = [...shown].flatMap((from) =>
    [...reach(all, all.get(from)?.filter(isHidden) ?? [], isHidden)]
      .filter((to) => shown.has(to) && to !== from)
      .map((to): Link => ({ from, to, kind: "indirect" })),
  );

  const drawn = successorsOf([...direct, ...indirect]);
  const isNeeded = ({ from, to }: Link) => {
    const next = drawn.get(from) ?? [];
    const others = next.toSpliced(next.lastIndexOf(to), 1);
    if (reach(drawn, others, (name) => name !== from).has(to)) {
      drawn.set(from, others);
      return false;
    }
    return true;
  };
  return [...direct, ...indirect.filter(isNeeded)];
}
