/** The JSON of a loop, as far as the page shows it; see docs/report.md and docs/fleet.md. */
import type { Report } from "../../api/report";

export interface PointName {
  kind: "span" | "variable" | "kernel";
  service: string;
  name: string;
}

export interface Step {
  cycle: number;
  time: string;
  action:
    | "layer"
    | "survey"
    | "explore"
    | "narrow"
    | "defer"
    | "throttle"
    | "conclude"
    | "dismiss"
    | "end";
  group: string | null;
  evidence: string;
  outcome: string | null;
  enabled: PointName[];
  disabled: PointName[];
  sample_rate: number;
  slow_request: { trace_id: string; spans: { duration_us: number }[] } | null;
}

export interface Context extends PointName {
  parent: number | null;
  state: "none" | "skeleton" | "pinned" | "on" | "off" | "banned" | "withdrawn";
  sample_rate?: number;
}

export interface TypeTree {
  group: string;
  searching: boolean;
  surveyed: boolean;
  contexts: Context[];
  contexts_omitted: number;
}

export interface Loop {
  cycles: number;
  enabled: number;
  peak_enabled: number;
  available: number;
  dropped: number;
  overhead: number;
  bytes_per_s: number;
  /** Null where there is no limit. */
  budget: { overhead: number | null; bytes_per_s: number | null };
  longest_pause_us: number;
  surveyed_requests: number;
  lineage: Step[];
  lineage_omitted: number;
  search_space: TypeTree[];
  search_space_omitted: number;
  /** Of a replay. */
  passes?: number;
}

export interface LoopReport extends Report {
  instrumentation?: Loop;
}

export type Choice = "auto" | "on" | "off";

/** A point as the server has it now. */
export interface LivePoint extends PointName {
  on: boolean;
  sample_rate: number;
  choice: Choice;
}

export interface LivePoints {
  ended: boolean;
  points: LivePoint[];
}

export function pointKey({ kind, service, name }: PointName): string {
  return JSON.stringify([kind, service, name]);
}
