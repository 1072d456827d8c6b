/** The JSON of /compare and /anomalies, as far as the page shows it; see docs/compare.md. */
import type { Frame, Latency, Place, Report } from "./report";

export type SideName = "before" | "after";

export interface Side extends Latency {
  name: string;
  description: string | null;
  error_rate: number;
}

export interface Times {
  before_us: number;
  after_us: number;
}

export interface Difference extends Place, Times {
  change_us: number;
  stack: string[];
}

export interface CallPath extends Frame, Times {
  parent: number | null;
  own: Times;
}

export interface Pattern {
  class: "only_after" | "only_before" | "different_rates";
  group: string;
  text: string;
  companions: { text: string }[];
  before: { count: number; of: number };
  after: { count: number; of: number };
  explained_us: number;
  other_groups: number;
  example: string;
}

export type Trait = { metric: string } & (
  { median_us: number; baseline_median_us: number } | { median: number; baseline_median: number }
);

export interface Cluster extends Latency {
  group: string;
  baseline: boolean;
  slow: boolean;
  cut: boolean;
  traits: Trait[];
  trace_ids: string[];
}

export interface Comparison {
  division: "inputs" | "time" | "attribute" | "condition" | "clusters";
  by_latency: boolean;
  before: Side;
  after: Side;
  left_out: number;
  fails_more: boolean;
  gap_us: number;
  mix_us: number;
  margin_us: number;
  mix_changed: boolean;
  groups: { name: string; share: Record<SideName, number>; mix_us: number }[];
  differences: Difference[];
  call_tree: CallPath[];
  structure: { kind: string; summary: string; change_us: number }[];
  off_path: (Place & Times & { group: string | null })[];
  patterns: Pattern[];
  pattern_search: { cut: string[] };
  clusters: Cluster[];
}

export interface ComparisonReport extends Report {
  comparison: Comparison;
}

export interface Flow {
  trace_id: string;
  group: string;
  duration_us: number;
  score: number;
  summary: string | null;
  compared_with: { trace_id: string; known_good: boolean } | null;
}

export interface FlowsReport extends Report {
  flows: Flow[];
}
