/** Where the boxes and lines of a causal graph go. */
import {
  Graph,
  layout,
  type EdgeLabel,
  type GraphLabel,
  type NodeLabel,
  type Point,
} from "@dagrejs/dagre";

import type { Link } from "./links";

export const BOX = { width: 196, height: 62 };

const MARGIN = 12;
/** How far the line of a mutual exclusion swings out. */
const BOW = 30;

export interface Drawing {
  width: number;
  height: number;
  /** Each box's middle. */
  places: Map<string, Point>;
  lines: (Link & { path: string })[];
}

const at = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;

function smoothPath(points: Point[]): string {
  const steps = points.map((point, index) => {
    const next = points[index + 1];
    if (!index) return `M${at(point)}`;
    if (!next) return "";
    const isLast = index === points.length - 2;
    const end = isLast ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${at(point)} ${at(end)}`;
  });
  return steps.join("");
}

/** Neither comes first, so it takes no part in the layout: it hangs beneath both, or beside them. */
function exclusionPath(a: Point, b: Point): string {
  const side = a.y === b.y ? { x: 0, y: 1 } : { x: 1, y: 0 };
  const out = ({ x, y }: Point, by: number) =>
    at({ x: x + side.x * (BOX.width / 2 + by), y: y + side.y * (BOX.height / 2 + by) });
  return `M${out(a, 0)}C${out(a, BOW)} ${out(b, BOW)} ${out(b, 0)}`;
}

export function draw(names: string[], links: Link[]): Drawing {
  // dagre keeps its nodes in plain objects, so users' names cannot be its keys.
  const ids = new Map(names.map((name, index) => [name, `n${index}`]));
  const idOf = (name: string) => ids.get(name) ?? "";
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ nodesep: 20, edgesep: 12, ranksep: 36, marginx: BOW, marginy: MARGIN });
  for (const id of ids.values()) graph.setNode(id, { ...BOX });
  links.forEach(({ from, to, kind }, index) => {
    if (kind !== "exclusion") graph.setEdge(idOf(from), idOf(to), {}, String(index));
  });
  layout(graph);

  const placeOf = (name: string): Point => {
    const { x = 0, y = 0 } = graph.node(idOf(name));
    return { x, y };
  };
  const pathOf = ({ from, to, kind }: Link, index: number) =>
    kind === "exclusion"
      ? exclusionPath(placeOf(from), placeOf(to))
      : smoothPath(graph.edge(idOf(from), idOf(to), String(index)).points ?? []);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height: height + BOW / 2,
    places: new Map(names.map((name) => [name, placeOf(name)])),
    lines: links.map((link, index) => ({ ...link, path: pathOf(link, index) })),
  };
}
