/** The JSON of /evidence; see docs/openapi.yaml. Its lists are by bin, or by sampled request. */
import type { Bin, Frame, Latency, Place } from "./report";

export interface Example {
  trace_id: string;
  duration_us: number;
}

export interface Histogram {
  bounds_us: number[];
  counts: number[];
  examined_counts: number[];
  examined_means_us: number[];
  examples: (Example & { bin: number })[];
}

export interface Step extends Place {
  after: string | null;
  before: string | null;
  is_finding: boolean;
  mean_us: number;
  calls: number;
  variance_share: number;
  means_us: number[];
}

export interface SampledVariable extends Frame {
  name: string;
  correlation: number;
  /** If there are any, the values are their indices. */
  categories: string[];
  bins: (Bin & { unrecorded: boolean; counts: number[] })[];
  values: (number | null)[];
}

export interface Evidence extends Latency {
  type: string | null;
  warnings: string[];
  start: string | null;
  histogram: Histogram;
  series: { step_us: number; p50_us: (number | null)[] };
  examined: { unrecorded: number; outliers: number; folded: boolean; mean_us: number; cov: number };
  path: Step[];
  variables: SampledVariable[];
  sample: { starts_us: number[]; latencies_us: number[]; weights: number[]; bins: number[] };
}
