import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { useSource } from "../api/source";
import { useAnswer, type Outcome } from "../api/useAnswer";

const RETRY_MS = 1000;

export interface RequestTypes {
  /** The largest first. */
  groups: { name: string }[];
}

/** A server is asked until it has some, and no longer, so that nothing shifts under the reader. */
export function useRequestTypes(): Outcome<RequestTypes> {
  const [isEmpty, setEmpty] = useState(false);
  const question =
    useSource().kind === "server"
      ? { route: "/groups", parameters: { steps: 1 } }
      : { route: "/report" };
  const outcome = useAnswer<RequestTypes>(question, isEmpty ? RETRY_MS : undefined);
  useEffect(() => setEmpty(outcome.value?.groups.length === 0), [outcome.value]);
  return outcome;
}

interface TypeChoiceProps {
  types: RequestTypes | undefined;
  /** Empty for all. */
  chosen: string;
  choose: (name: string) => void;
}

export function TypeChoice({ types, chosen, choose }: TypeChoiceProps): JSX.Element {
  const groups = types?.groups ?? [];
  return (
    <label class="row">
      <span class="muted">Requests</span>
      <select
        style={{ maxWidth: "min(360px, 60vw)" }}
        value={chosen}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        <option value="">All types</option>
        {chosen && !groups.some(({ name }) => name === chosen) && (
          <option value={chosen}>{chosen}</option>
        )}
        {groups.map((group) => (
          <option key={group.name} value={group.name}>
            {group.name}
          </option>
        ))}
      </select>
    </label>
  );
}
