import type { ComponentChildren, JSX } from "preact";

import { UNAUTHORIZED } from "../api/source";
import type { Outcome } from "../api/useAnswer";
import { TokenForm } from "../shell/TokenForm";
import { Notice } from "./Notice";

interface AnsweredProps<Answer> {
  outcome: Outcome<Answer>;
  children: (answer: Answer) => ComponentChildren;
}

/** Shows an answer once it is there, and otherwise why it is not. */
export function Answered<Answer>({ outcome, children }: AnsweredProps<Answer>): JSX.Element {
  const { value, refusal } = outcome;
  if (refusal?.status === UNAUTHORIZED) return <TokenForm />;
  if (value === undefined && !refusal)
    return (
      <p class="waiting muted" role="status">
        Working…
      </p>
    );
  return (
    <>
      {refusal && <Notice tone="error">{refusal.message}</Notice>}
      {value !== undefined && children(value)}
    </>
  );
}
