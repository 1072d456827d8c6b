import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import { isFold, leadOf, spansOf, type Item } from "./outline";
import { extentOf, isState, ownerOf, type Period, type Span } from "./trace";
import type { Explorer } from "./useExplorer";
import { shareAt } from "./zoom";

const CELLS = 1000;
const NARROWEST_CELLS = 3;
const HEIGHT = 24;

/** Any number of periods as one path, whose length depends on the screen alone. */
function outlineOf(periods: Period[], shown: Period, thickness: number): string {
  if (!periods.length) return "";
  const isCovered = new Uint8Array(CELLS + 1);
  for (const { start, end } of periods) {
    if (end < shown.start || start > shown.end) continue;
    const left = Math.round(shareAt(shown, start) * CELLS);
    const first = Math.min(Math.max(left, 0), CELLS - NARROWEST_CELLS);
    const last = Math.min(Math.round(shareAt(shown, end) * CELLS), CELLS);
    isCovered.fill(1, first, Math.max(last, first + NARROWEST_CELLS));
  }
  let path = "";
  for (let first = isCovered.indexOf(1); first >= 0;) {
    const end = isCovered.indexOf(0, first);
    path += `M${first} ${(HEIGHT - thickness) / 2}H${end}v${thickness}H${first}z`;
    first = isCovered.indexOf(1, end);
  }
  return path;
}

/** An arrowhead at the edge, for what lies wholly beyond it. */
function pointerTo({ start, end }: Period, shown: Period): string {
  if (start > shown.end) return `M${CELLS} ${HEIGHT / 2}l-14 -4v8z`;
  return end < shown.start ? `M0 ${HEIGHT / 2}l14 -4v8z` : "";
}

function slackOf(item: Item): Period[] {
  return isFold(item) || !item.slack ? [] : [{ start: item.end, end: item.end + item.slack }];
}

interface BarsProps {
  explorer: Explorer;
  item: Item;
  /** The spans whose stretches of the critical path it shows: its own, and those that it hides. */
  covered: Span[];
}

export function Bars({ explorer, item, covered }: BarsProps): JSX.Element {
  const { shown, blame } = explorer;
  return useMemo(() => {
    const isAtFault = (span: Span) => blame?.spans.has(ownerOf(span));
    const stretches = (spans: Span[]) => spans.flatMap((span) => span.stretches);
    const lead = leadOf(item);
    const thickness = isState(lead) ? 6 : 12;
    const draw = (periods: Period[]) => outlineOf(periods, shown, thickness);
    return (
      <svg class="bars" viewBox={`0 0 ${CELLS} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden>
        <path d={pointerTo(extentOf(spansOf(item)), shown)} />
        <path class="slack" d={outlineOf(slackOf(item), shown, 1)} />
        <path class={lead.slack === null ? "unawaited" : "whole"} d={draw(spansOf(item))} />
        <path class="critical" d={draw(stretches(covered))} />
        <path class="at-fault" d={draw(stretches(covered.filter(isAtFault)))} />
      </svg>
    );
  }, [item, covered, shown, blame]);
}
