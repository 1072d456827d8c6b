/** What the waterfall's keys and buttons do. */
import { containerOf, isOpen, leadOf, spansOf, withToggled, type Row } from "./outline";
import { extentOf, type Span } from "./trace";
import type { Explorer } from "./useExplorer";
import { middleOf, panned, scaled } from "./zoom";

const ROWS_PER_PAGE = 20;
const PAN_SHARE = 0.2;
const MARGIN_FACTOR = 1.1;

export function zoomBy({ selected, shown, show }: Explorer, factor: number): void {
  const middle = middleOf(extentOf(spansOf(selected)));
  const isShown = middle > shown.start && middle < shown.end;
  show(scaled(shown, factor, isShown ? middle : middleOf(shown)));
}

export function zoomToSelected({ selected, show }: Explorer): void {
  const period = extentOf(spansOf(selected));
  show(scaled(period, MARGIN_FACTOR, middleOf(period)));
}

/** Selects the next of these, or with `isBackwards` the one before; at the end it begins again. */
export function selectAmong(explorer: Explorer, spans: Span[], isBackwards = false): void {
  const { index } = leadOf(explorer.selected);
  const next = isBackwards
    ? (spans.findLast((span) => span.index < index) ?? spans.at(-1))
    : (spans.find((span) => span.index > index) ?? spans[0]);
  if (next) explorer.select(next);
}

export function commandFor(
  event: KeyboardEvent,
  explorer: Explorer,
  rows: Row[],
  current: number,
): (() => void) | undefined {
  if (event.ctrlKey || event.altKey || event.metaKey) return undefined;
  const { outline, selected, shown, select, show, trace } = explorer;
  const open = isOpen(outline, selected);
  const goTo = (row: number) => () =>
    select(rows[Math.min(Math.max(row, 0), rows.length - 1)]?.item ?? selected);
  const toggle = () => explorer.rearrange((last) => withToggled(last, [selected]));
  const leave = () => select(containerOf(outline, selected) ?? selected);
  const pan = (share: number) => () => show(panned(shown, share));
  const inwards = open === false ? toggle : goTo(open ? current + 1 : current);
  const outwards = open ? toggle : leave;
  const commands = new Map([
    ["ArrowDown", goTo(current + 1)],
    ["ArrowUp", goTo(current - 1)],
    ["PageDown", goTo(current + ROWS_PER_PAGE)],
    ["PageUp", goTo(current - ROWS_PER_PAGE)],
    ["Home", goTo(0)],
    ["End", goTo(rows.length)],
    ["ArrowRight", event.shiftKey ? pan(PAN_SHARE) : inwards],
    ["ArrowLeft", event.shiftKey ? pan(-PAN_SHARE) : outwards],
    ["Enter", toggle],
    [" ", toggle],
    ["+", () => zoomBy(explorer, 0.5)],
    ["=", () => zoomBy(explorer, 0.5)],
    ["-", () => zoomBy(explorer, 2)],
    ["z", () => zoomToSelected(explorer)],
    ["Escape", () => show(trace.extent)],
    ["n", () => selectAmong(explorer, [...explorer.found])],
    ["N", () => selectAmong(explorer, [...explorer.found], true)],
  ]);
  return commands.get(event.key);
}
