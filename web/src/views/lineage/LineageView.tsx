import type { JSX } from "preact";

export function LineageView(): JSX.Element {
  return <h1>Lineage</h1>;
}
