import type { JSX } from "preact";

export function CompareView(): JSX.Element {
  return <h1>Compare</h1>;
}
