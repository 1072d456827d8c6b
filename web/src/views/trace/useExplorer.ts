/** What the reader has selected, opened, zoomed to and looked for. The address follows it. */
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import { amendAddress } from "../../shell/address";
import type { Blame } from "./blame";
import { findFolds } from "./folds";
import { leadOf, withRevealed, type Item, type Outline } from "./outline";
import { findSpans, lengthOf, type Period, type Span, type Trace } from "./trace";
import { parseZoom, usualZoom, within, zoomText } from "./zoom";

/** Browsers refuse an address that changes as fast as a held key repeats. */
const ADDRESS_DELAY_MS = 120;

interface Position {
  outline: Outline;
  selected: Item;
  shown: Period;
  sought: string;
}

export interface Explorer extends Position {
  trace: Trace;
  blame?: Blame;
  found: Set<Span>;
  isZoomed: boolean;
  select: (item: Item) => void;
  rearrange: (change: (outline: Outline) => Outline, selected?: Item) => void;
  show: (period: Period) => void;
  seek: (text: string) => void;
}

function positionAt(parameters: URLSearchParams, trace: Trace, usual: Span): Position {
  const id = parameters.get("span");
  const selected = (id ? trace.spans.find((span) => span.id === id) : undefined) ?? usual;
  return {
    outline: withRevealed({ trace, folds: findFolds(trace), toggled: new Set() }, selected),
    selected,
    shown: parseZoom(parameters.get("zoom"), trace),
    sought: parameters.get("find") ?? "",
  };
}

export function useExplorer(parameters: URLSearchParams, trace: Trace, blame?: Blame): Explorer {
  const usual = blame?.worst ?? trace.root;
  const [position, setPosition] = useState(() => positionAt(parameters, trace, usual));
  const { selected, shown, sought } = position;
  const isZoomed = lengthOf(shown) < lengthOf(trace.extent) * 0.9999;

  const span = leadOf(selected) === usual ? "" : leadOf(selected).id;
  const zoom = zoomText(shown) === zoomText(usualZoom(trace)) ? "" : zoomText(shown);
  const given = ["span", "zoom", "find"].map((name) => parameters.get(name) ?? "").join();
  const own = [span, zoom, sought].join();
  const written = useRef(given);
  useEffect(() => {
    if (given !== written.current) setPosition(positionAt(parameters, trace, usual));
    written.current = given;
  }, [given]);
  useEffect(() => {
    if (own === written.current) return;
    const address = location.hash;
    const timer = setTimeout(() => {
      if (location.hash !== address) return;
      written.current = own;
      amendAddress({ span, zoom, find: sought });
    }, ADDRESS_DELAY_MS);
    return () => clearTimeout(timer);
  }, [own, parameters]);

  const change = (changes: (last: Position) => Partial<Position>) =>
    setPosition((last) => ({ ...last, ...changes(last) }));
  return {
    ...position,
    trace,
    blame,
    isZoomed,
    found: useMemo(() => new Set(findSpans(trace, sought)), [trace, sought]),
    select: (item) =>
      change(({ outline }) => ({ selected: item, outline: withRevealed(outline, item) })),
    rearrange: (rearranged, item) =>
      change((last) => ({ outline: rearranged(last.outline), selected: item ?? last.selected })),
    show: (period) => change(() => ({ shown: within(period, trace.extent) })),
    seek: (text) => change(() => ({ sought: text })),
  };
}
