import { useMemo } from "preact/hooks";

import { useSource } from "./source";
import { plainId, type TracePage } from "./traces";
import { useAnswer } from "./useAnswer";

/** Whether a link to a trace would lead anywhere. A report has room for only some. */
export function useCanOpen(): (id: string) => boolean {
  const hasAll = useSource().kind === "server";
  const held = useAnswer<TracePage>(hasAll ? undefined : { route: "/traces" }).value;
  return useMemo(() => {
    const ids = new Set(held?.traces.map((row) => plainId(row.trace_id)));
    return (id) => hasAll || ids.has(plainId(id));
  }, [hasAll, held]);
}
