/** The JSON of a report, as far as the page shows it; see docs/report.md. */

export interface Frame {
  service: string;
  operation: string;
}

/** Where time is spent: in an operation, or on the link between two. */
export interface Place extends Frame {
  link: { from: Frame; to: Frame } | null;
}

export interface Latency {
  count: number;
  estimated_count: number;
  cov: number;
  mean_us: number;
  min_us: number;
  p50_us: number;
  p99_us: number;
  max_us: number;
}

export interface Group extends Latency {
  name: string;
  errors: number;
  time: (Place & { mean_us: number; calls: number; variance_share: number })[];
  subgroups?: Group[];
}

export interface Holder {
  name: string;
  pid: number;
  tid: number;
  trace_id: string | null;
  wait: string | null;
  share: number;
}

export interface Variable extends Frame {
  name: string;
  correlation: number;
  p_value: number;
}

export interface Bin {
  values: string;
  count: number;
  mean_us: number;
  cov: number;
}

export interface Finding extends Place {
  id: string;
  kind: "variance" | "slow" | "regression" | "anomaly" | "stall";
  summary: string;
  next_step: string;
  group: string | null;
  subgroup: string | null;
  other_groups: string[];
  latency: Latency & { histogram: number[] };
  share: number;
  impact_us: number;
  file: string | null;
  line: number | null;
  stack: string[];
  stack_omitted: number;
  wait: string | null;
  wait_shares: Record<string, number>;
  system_call: string | null;
  layer: "local" | "system" | null;
  blocked_by: Holder | null;
  variables: Variable[];
  bins: Bin[];
  examples: string[];
  unfinished: boolean;
  began: string | null;
  ended: string | null;
  /** These three are of a stall. */
  thread_count?: number;
  pid?: number;
  tid?: number;
  /** These are of one that `--slower-than` has found. */
  count?: number;
  longest_us?: number;
  lead_up?: { request: string; earlier_us: number }[];
}

export interface Report {
  verdict: "found" | "healthy" | "inconclusive";
  traces: number;
  spans: number;
  hidden?: { all_values: boolean; names: string[] };
  warnings: string[];
  groups: Group[];
  findings: Finding[];
}
