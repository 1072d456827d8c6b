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
}

export interface Variable extends Frame {
  name: string;
  correlation: number;
  p_value: number;
}

export interface Finding extends Place {
  id: string;
  kind: "variance" | "slow" | "regression" | "anomaly" | "stall";
  summary: string;
  next_step: string;
  group: string | null;
  subgroup: string | null;
  latency: Latency;
  share: number;
  impact_us: number;
  file: string | null;
  line: number | null;
  stack: string[];
  wait: string | null;
  layer: "local" | "system" | null;
  blocked_by: Holder | null;
  variables: Variable[];
  bins: { values: string; count: number; mean_us: number; cov: number }[];
  examples: string[];
  unfinished: boolean;
  began: string | null;
  ended: string | null;
}

export interface Report {
  verdict: "found" | "healthy" | "inconclusive";
  traces: number;
  spans: number;
  warnings: string[];
  groups: Group[];
  findings: Finding[];
}
