import type { JSX } from "preact";

import { percent } from "./units";

/** A part of a whole, as a bar and in figures. */
export function Share({ share, isSlow }: { share: number; isSlow?: boolean }): JSX.Element {
  const width = `${Math.min(Math.max(share, 0), 1) * 100}%`;
  return (
    <span class={isSlow ? "share slow" : "share"}>
      <span class="track">
        <span style={{ width }} />
      </span>
      {percent(share)}
    </span>
  );
}
