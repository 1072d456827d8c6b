/** The JSON of /model, as far as the page shows it; see docs/model.md. */
import type { Latency } from "./report";

export interface Segment {
  segment: string;
  /** Its slack. */
  mean_us: number;
  duration_us: number;
  criticality: number;
  critical_us: number;
  delay_us: number;
}

export interface Relation {
  first: string;
  second: string;
  within: string | null;
  presumed: boolean;
}

export interface Change {
  segment: string;
  factor: number;
  added_us: number;
}

export interface Model {
  requests: number;
  warnings: string[];
  latency: Latency;
  /** The most time on the critical path first. */
  slack: Segment[];
  detached: string[];
  calls: [string, string][];
  support: Record<"happens_before" | "mutual_exclusion" | "pipelines", Relation[]>;
  what_if: Latency & { changes: Change[] };
  what_if_grid?: Latency & { predictions: (Change & Latency)[] };
}

export function timeOnPath(segment: Segment): number {
  return segment.critical_us + segment.delay_us;
}
