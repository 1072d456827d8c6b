import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import type { Drawing } from "./drawing";

/** Any smaller, and names could not be read. */
const ZOOM_MIN = 0.72;

interface Pane {
  pane: RefObject<HTMLDivElement | null>;
  zoom: number;
}

/** Shrinks a drawing toward the width of its pane, and scrolls to the chosen segment if it is hidden. */
export function usePane(drawing: Drawing, chosen: string): Pane {
  const pane = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState(1);
  useLayoutEffect(() => {
    const place = drawing.places.get(chosen);
    if (!pane.current || !place) return;
    const { clientWidth, clientHeight, scrollLeft, scrollTop } = pane.current;
    setZoom(Math.min(Math.max((clientWidth - 1) / drawing.width, ZOOM_MIN), 1));
    const reveal = (at: number, start: number, length: number) =>
      at > start && at < start + length ? start : at - length / 2;
    pane.current.scrollTo(
      reveal(place.x * zoom, scrollLeft, clientWidth),
      reveal(place.y * zoom, scrollTop, clientHeight),
    );
  }, [drawing, chosen, zoom]);
  return { pane, zoom };
}
