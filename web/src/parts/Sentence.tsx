import type { JSX } from "preact";

/** Pythia's prose, in which a command stands between backticks. */
export function Sentence({ text }: { text: string }): JSX.Element {
  const parts = text.split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}
