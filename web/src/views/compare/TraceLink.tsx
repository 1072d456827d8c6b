/** Links to traces. A report holds only some, and a link to any other would lead nowhere. */
import { createContext, type ComponentChildren, type JSX } from "preact";
import { useContext, useMemo } from "preact/hooks";

import { useSource } from "../../api/source";
import { useAnswer } from "../../api/useAnswer";
import { linkTo } from "../../shell/address";

const CanOpen = createContext<(id: string) => boolean>(() => false);

export function WithTraceLinks({ children }: { children: ComponentChildren }): JSX.Element {
  const hasAll = useSource().kind === "server";
  const held = useAnswer<{ traces: { trace_id: string }[] }>(
    hasAll ? undefined : { route: "/traces" },
  ).value;
  const canOpen = useMemo(() => {
    const ids = new Set(held?.traces.map((row) => row.trace_id));
    return (id: string) => hasAll || ids.has(id);
  }, [hasAll, held]);
  return <CanOpen.Provider value={canOpen}>{children}</CanOpen.Provider>;
}

interface TraceLinkProps {
  /** The first that can be opened is. */
  ids: string[];
  finding?: string;
  children: ComponentChildren;
}

export function TraceLink({ ids, finding, children }: TraceLinkProps): JSX.Element {
  const id = ids.filter(Boolean).find(useContext(CanOpen));
  if (id) return <a href={linkTo("trace", { id, finding })}>{children}</a>;
  return (
    <code class="muted unheld" title="This report does not hold that trace">
      {ids[0]}
    </code>
  );
}
