import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import { count, counted, duration } from "../../parts/units";
import { Bars } from "./Bars";
import { lengthText, Service, titleOf } from "./labels";
import { isFold, isOpen, leadOf, spansOf, withToggled, type Item, type Row } from "./outline";
import { has, isState, overlapOf, type Span } from "./trace";
import type { Explorer } from "./useExplorer";

export const ROW_PX = 24;
const INDENT_PX = 14;
const INDENT_MAX_PX = 192;
const LEVELS_MAX = 24;

/** The steps shrink in a deep trace. Beyond that they begin again, and rows say their level. */
function indentPx(depth: number, deepest: number): number {
  return (depth % LEVELS_MAX) * Math.min(INDENT_PX, INDENT_MAX_PX / Math.min(deepest, LEVELS_MAX));
}

function slackText(spans: Span[]): string {
  if (spans.some((span) => span.criticalUs > 0)) return "critical";
  const least = spans.reduce((least, span) => Math.min(least, span.slack ?? Infinity), Infinity);
  return least < Infinity ? duration(least) : "detached";
}

/** A closed row speaks for all that it hides. */
function summarise({ trace, blame, found }: Explorer, item: Item, open: boolean | undefined) {
  const lead = leadOf(item);
  const subtree = (span: Span, beyond = span.beyond) => trace.spans.slice(span.index, beyond);
  const own = isFold(item) ? [] : [item];
  const covered = open === false ? subtree(lead, item.beyond) : own;
  const states = open === false ? [] : own.flatMap((span) => span.children.filter(isState));
  const errors = covered.filter((span) => has(span, "error")).length;
  const isShifted = !isFold(item) && trace.view.spans.shift_us[lead.index] !== 0;
  const { busyUs, most } = overlapOf(spansOf(item));
  const faults = [
    covered.some((span) => blame?.spans.has(span)) && "at fault",
    errors > 0 && (covered.length > 1 ? counted(errors, "error") : "error"),
    covered.some((span) => has(span, "unfinished")) && "unfinished",
  ];
  const remarks = [
    has(lead, "async") && "async",
    has(lead, "orphan") && "orphan",
    most > 1 && `${count(most)} at once`,
    isShifted && "shifted",
    !isFold(item) && !isState(item) && open === false && `+${counted(covered.length - 1, "span")}`,
  ];
  return {
    drawn: covered.concat(states.flatMap((state) => subtree(state))),
    faults: faults.filter(Boolean),
    remarks: remarks.filter(Boolean),
    isFound: covered.some((span) => found.has(span)),
    length: isFold(item) ? duration(busyUs) : lengthText(item),
    slack: slackText(spansOf(item)),
  };
}

interface SpanRowProps {
  explorer: Explorer;
  row: Row;
  position: number;
  deepest: number;
}

function RowCells({ explorer, row, position, deepest }: SpanRowProps): JSX.Element {
  const { trace, outline, selected, blame, found } = explorer;
  const { item, depth } = row;
  const lead = leadOf(item);
  const open = isOpen(outline, item);
  const summary = useMemo(() => summarise(explorer, item, open), [item, open, blame, found]);
  const toggle = () => explorer.rearrange((last) => withToggled(last, [item]), item);
  const isNewService = lead.process.service !== lead.parent?.process.service;
  return (
    <div
      id={`row-${position}`}
      role="row"
      class={summary.faults[0] === "at fault" ? "span-row blamed" : "span-row"}
      style={{ top: `${position * ROW_PX}px` }}
      aria-rowindex={position + 2}
      aria-level={depth + 1}
      aria-expanded={open}
      aria-selected={item === selected}
      onClick={() => explorer.select(item)}
    >
      <div role="gridcell" class="label" style={{ paddingLeft: `${indentPx(depth, deepest)}px` }}>
        {depth >= LEVELS_MAX && (
          <span class="level muted" title="Its depth">
            {count(depth)}
          </span>
        )}
        <span class="twisty" aria-hidden onClick={toggle} />
        {!isState(lead) && <Service trace={trace} span={lead} isNamed={isNewService} />}
        <span
          class={isState(lead) ? "name state" : "name"}
          title={titleOf(item)}
          onDblClick={toggle}
        >
          {summary.isFound ? <mark>{titleOf(item)}</mark> : titleOf(item)}
        </span>
        {summary.faults.map((fault) => (
          <span key={fault} class="tag slow">
            {fault}
          </span>
        ))}
        {summary.remarks.length > 0 && <span class="tag">{summary.remarks.join(", ")}</span>}
      </div>
      <div role="gridcell" class="number">
        {summary.length}
      </div>
      <div role="gridcell" class={summary.slack === "critical" ? "number on-path" : "number muted"}>
        {summary.slack}
      </div>
      <Bars explorer={explorer} item={item} covered={summary.drawn} />
    </div>
  );
}

/** Scrolling leaves the rows that stay in view alone. */
export function SpanRow(props: SpanRowProps): JSX.Element {
  return useMemo(() => <RowCells {...props} />, Object.values(props));
}
