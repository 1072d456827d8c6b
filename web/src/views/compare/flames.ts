/** The layout of a differential flame graph, which hangs down from its roots. */
import type { CallPath, SideName, Times } from "../../api/comparison";

export interface Flame extends Times {
  /** Of its call path, and so the same in another comparison. Empty for the top. */
  key: string;
  name: string;
  service: string;
  own: Times;
  parent?: Flame;
  children: Flame[];
}

/** `left` and `width` are parts of the graph's width. */
export interface Box {
  flame: Flame;
  row: number;
  left: number;
  width: number;
}

/** About two pixels. What is narrower shows after zooming in. */
const WIDTH_MIN = 0.002;

export const changeOf = (times: Times): number => times.after_us - times.before_us;

/** FNV-1a, to keep an address short however deep the path. */
function digest(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** The top, which stands for all requests, and then the paths in their order. */
export function growFlames(paths: CallPath[]): [Flame, ...Flame[]] {
  const none = { before_us: 0, after_us: 0 };
  const top: Flame = {
    ...none,
    key: "",
    name: "All requests",
    service: "",
    own: none,
    children: [],
  };
  const flames: [Flame, ...Flame[]] = [top];
  for (const { parent: index, operation: name, ...path } of paths) {
    const parent = flames[(index ?? -1) + 1] ?? top;
    const key = digest(JSON.stringify([parent.key, path.service, name]));
    const flame = { ...path, key, name, parent, children: [] };
    parent.children.push(flame);
    flames.push(flame);
    if (parent === top) {
      top.before_us += flame.before_us;
      top.after_us += flame.after_us;
    }
  }
  return flames;
}

/** Row by row, from left to right. The callers of `zoomed` stand above it at full width. */
export function layOut(zoomed: Flame, side: SideName): Box[] {
  const callers: Flame[] = [];
  for (let caller = zoomed.parent; caller; caller = caller.parent) callers.unshift(caller);
  const boxes = [...callers, zoomed].map((flame, row) => ({ flame, row, left: 0, width: 1 }));

  const timeOf = (flame: Flame) => flame[`${side}_us`];
  for (const box of boxes) {
    if (box.row < callers.length) continue;
    let { left } = box;
    for (const flame of box.flame.children) {
      const width = timeOf(flame) / (timeOf(zoomed) || 1);
      if (width >= WIDTH_MIN) boxes.push({ flame, row: box.row + 1, left, width });
      left += width;
    }
  }
  return boxes;
}

export function neighbour(boxes: Box[], from: Box, key: string): Box | undefined {
  const beside = (step: number) => {
    const box = boxes[boxes.indexOf(from) + step];
    return box?.row === from.row ? box : undefined;
  };
  if (key === "ArrowLeft") return beside(-1);
  if (key === "ArrowRight") return beside(1);
  if (key === "ArrowUp") return boxes.find((box) => box.flame === from.flame.parent);
  if (key === "ArrowDown") return boxes.find((box) => box.flame.parent === from.flame);
  return undefined;
}
