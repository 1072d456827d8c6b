import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

import { count } from "./units";

interface FirstRowsProps<Row> {
  rows: Row[];
  first: number;
  children: (shown: Row[]) => ComponentChildren;
}

/** The start of a long list, and a button for the rest. */
export function FirstRows<Row>({ rows, first, children }: FirstRowsProps<Row>): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  return (
    <>
      {children(isWhole ? rows : rows.slice(0, first))}
      {rows.length > first && (
        <div>
          <button aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
            {isWhole ? "Show fewer" : `Show all ${count(rows.length)}`}
          </button>
        </div>
      )}
    </>
  );
}
