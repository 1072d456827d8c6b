/** Only the rows that are in view exist. */
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { Axis } from "./Axis";
import { commandFor } from "./commands";
import { isFold, leadOf, rowsOf } from "./outline";
import { ROW_PX, SpanRow } from "./SpanRow";
import type { Explorer } from "./useExplorer";

const SPARE_ROWS = 8;

/** A neighbour is scrolled to the edge, and a row further off to the middle. */
function scrollTopFor({ scrollTop, clientHeight }: HTMLElement, position: number): number {
  const highest = position * ROW_PX;
  const lowest = highest + 2 * ROW_PX - clientHeight;
  const nearest = Math.min(Math.max(scrollTop, lowest), highest);
  return Math.abs(nearest - scrollTop) > 2 * ROW_PX ? (highest + lowest) / 2 : nearest;
}

export function Waterfall({ explorer }: { explorer: Explorer }): JSX.Element {
  const { outline, selected, shown, show } = explorer;
  const rows = useMemo(() => rowsOf(outline), [outline]);
  const current = useMemo(() => rows.findIndex((row) => row.item === selected), [rows, selected]);
  const deepest = useMemo(() => rows.reduce((most, row) => Math.max(most, row.depth), 0), [rows]);
  const scroller = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  const follow = () => setTopRow(Math.floor((scroller.current?.scrollTop ?? 0) / ROW_PX));

  useLayoutEffect(() => {
    if (scroller.current) scroller.current.scrollTop = scrollTopFor(scroller.current, current);
    follow();
  }, [selected, current]);
  useLayoutEffect(() => {
    if (!document.activeElement?.matches("button, input"))
      scroller.current?.focus({ preventScroll: true });
  }, []);

  const onKeyDown = (event: KeyboardEvent) => {
    const command = commandFor(event, explorer, rows, current);
    if (command) event.preventDefault();
    command?.();
  };
  const first = Math.max(Math.min(topRow, rows.length - 1) - SPARE_ROWS, 0);
  const tallestPx = Math.max(innerHeight, screen.height);
  const inView = rows.slice(first, topRow + Math.ceil(tallestPx / ROW_PX));
  return (
    <div
      ref={scroller}
      class="waterfall"
      role="treegrid"
      aria-label="Spans"
      aria-rowcount={rows.length + 1}
      aria-activedescendant={`row-${current}`}
      tabIndex={0}
      style={{ "--rows-height": `${(rows.length + 1) * ROW_PX}px` }}
      onScroll={follow}
      onKeyDown={onKeyDown}
    >
      <div role="row" class="heading">
        <div role="columnheader">Span</div>
        <div role="columnheader" class="number">
          Takes
        </div>
        <div role="columnheader" class="number" title="How much later it could have ended">
          Slack
        </div>
        <Axis shown={shown} show={show} />
      </div>
      <div role="rowgroup" style={{ height: `${rows.length * ROW_PX}px` }}>
        {inView.map((row, offset) => (
          <SpanRow
            key={isFold(row.item) ? -1 - leadOf(row.item).index : row.item.index}
            explorer={explorer}
            row={row}
            position={first + offset}
            deepest={deepest}
          />
        ))}
      </div>
    </div>
  );
}
