import type { JSX } from "preact";

export function QueryView(): JSX.Element {
  return <h1>Query</h1>;
}
