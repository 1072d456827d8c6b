/** Links to traces. A report holds only some, and a link to any other would lead nowhere. */
import { createContext, type ComponentChildren, type JSX } from "preact";
import { useContext } from "preact/hooks";

import { useCanOpen } from "../../api/useCanOpen";
import { linkTo } from "../../shell/address";

const CanOpen = createContext<(id: string) => boolean>(() => false);

export function WithTraceLinks({ children }: { children: ComponentChildren }): JSX.Element {
  const canOpen = useCanOpen();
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
