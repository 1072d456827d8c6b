import type { JSX } from "preact";

import { count } from "../../parts/units";
import { amendAddress } from "../../shell/address";
import { selectAmong, zoomBy } from "./commands";
import { isFold, leadOf, withAllClosed, withAllOpen } from "./outline";
import { ownerOf } from "./trace";
import type { Explorer } from "./useExplorer";

function Find({ explorer }: { explorer: Explorer }): JSX.Element {
  const found = [...explorer.found];
  const place = found.indexOf(leadOf(explorer.selected)) + 1;
  return (
    <>
      <input
        type="search"
        aria-label="Find in this trace"
        aria-keyshortcuts="/"
        placeholder="Find name or value"
        value={explorer.sought}
        onInput={(event) => explorer.seek(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && selectAmong(explorer, found, event.shiftKey)}
      />
      <span class="muted found" role="status">
        {explorer.sought && `${place ? `${count(place)} of ` : ""}${count(found.length)} found`}
      </span>
    </>
  );
}

function BriefStates({ explorer }: { explorer: Explorer }): JSX.Element {
  const { outline, selected, rearrange } = explorer;
  const hasBriefStates = outline.hasBriefStates === true;
  const kept = isFold(selected) || !hasBriefStates ? selected : ownerOf(selected);
  return (
    <button
      aria-pressed={hasBriefStates}
      title="Also show the kernel states that take under 1% of the request"
      onClick={() => rearrange((last) => ({ ...last, hasBriefStates: !hasBriefStates }), kept)}
    >
      Brief states
    </button>
  );
}

function WaterfallButtons({ explorer }: { explorer: Explorer }): JSX.Element {
  const { trace, isZoomed, rearrange, show } = explorer;
  return (
    <>
      {trace.view.marks.kernel.length > 0 && <BriefStates explorer={explorer} />}
      <button onClick={() => rearrange(withAllOpen)}>Expand all</button>
      <button onClick={() => rearrange(withAllClosed, trace.root)}>Collapse all</button>
      <span class="joined" role="group" aria-label="Zoom">
        <button aria-label="Zoom in" onClick={() => zoomBy(explorer, 0.5)}>
          +
        </button>
        <button aria-label="Zoom out" disabled={!isZoomed} onClick={() => zoomBy(explorer, 2)}>
          −
        </button>
        <button disabled={!isZoomed} onClick={() => show(trace.extent)}>
          Fit
        </button>
      </span>
    </>
  );
}

interface ToolbarProps {
  explorer: Explorer;
  isGraph: boolean;
}

export function Toolbar({ explorer, isGraph }: ToolbarProps): JSX.Element {
  return (
    <div class="row toolbar">
      <span class="joined" role="group" aria-label="Show as">
        <button aria-pressed={!isGraph} onClick={() => amendAddress({ as: undefined })}>
          Waterfall
        </button>
        <button aria-pressed={isGraph} onClick={() => amendAddress({ as: "graph" })}>
          Graph
        </button>
      </span>
      <Find explorer={explorer} />
      {!isGraph && <WaterfallButtons explorer={explorer} />}
    </div>
  );
}
