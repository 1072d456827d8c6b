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

export const BOX = { width: 184, height: 62 };

const MARGIN = 12;
const PORT_SPREAD = 70;
const ARROWHEAD = 8;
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

/** Where a line meets a box's upper or lower edge. It leans to where it goes, so lines stay apart. */
function port(box: Point, toward: Point): Point {
  const lean = Math.tanh((toward.x - box.x) / (2 * BOX.width));
  return {
    x: box.x + PORT_SPREAD * lean,
    y: box.y + (Math.sign(toward.y - box.y) * BOX.height) / 2,
  };
}

/** Straight past each row of boxes, in the lane that dagre kept free, and curved between rows. */
function orderPath(from: Point, to: Point, route: Point[]): string {
  // After its two ends, every other point of a route lies between two rows.
  const lanes = route.slice(1, -1).filter((_, index) => index % 2);
  const half = (Math.sign(to.y - from.y) * BOX.height) / 2;
  let last = port(from, lanes[0] ?? to);
  let path = `M${at(last)}`;
  const curveTo = (next: Point) => {
    const y = (last.y + next.y) / 2;
    path += `C${at({ x: last.x, y })} ${at({ x: next.x, y })} ${at(next)}`;
  };
  for (const { x, y } of lanes) {
    curveTo({ x, y: y - half });
    last = { x, y: y + half };
    path += `L${at(last)}`;
  }
  const end = port(to, lanes.at(-1) ?? from);
  curveTo({ x: end.x, y: end.y - Math.sign(half) * ARROWHEAD });
  return `${path}L${at(end)}`;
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
  graph.setGraph({ nodesep: 14, edgesep: 8, ranksep: 42, marginx: BOW, marginy: MARGIN });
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
      : orderPath(
          placeOf(from),
          placeOf(to),
          graph.edge(idOf(from), idOf(to), String(index)).points ?? [],
        );
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height: height + BOW / 2,
    places: new Map(names.map((name) => [name, placeOf(name)])),
    lines: links.map((link, index) => ({ ...link, path: pathOf(link, index) })),
  };
}
