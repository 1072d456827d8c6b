import type { JSX } from "preact";

export function ModelView(): JSX.Element {
  return <h1>Model</h1>;
}
