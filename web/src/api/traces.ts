/** The JSON of /traces and /traces/{id}/view; see docs/openapi.yaml. */

export interface ListedRequest {
  trace_id: string;
  group: string;
  start_us: number;
  duration_us: number;
  failed: boolean;
  spans: number;
  cut: boolean;
}

export interface TracePage {
  traces: ListedRequest[];
  next_page: string | null;
  warnings: string[];
}

/** Keys and values in turn, as indices into `texts`. */
export type Attributes = number[];

export interface Process {
  service: string;
  host: string | null;
  attributes: Attributes;
}

export interface Note {
  span: number;
  message: string | null;
  events: { time_us: number; name: number; attributes: Attributes }[];
  links: { trace_id: string; span_id: string }[];
}

export type Mark =
  | "error"
  | "unawaited"
  | "async"
  | "presumed_async"
  | "unfinished"
  | "untimed"
  | "kernel"
  | "orphan"
  | "synthetic";

export interface RequestView {
  trace_id: string;
  start_us: number;
  spans: {
    id: string[];
    parent: number[];
    name: number[];
    operation: number[];
    process: number[];
    kind: number[];
    start_us: number[];
    duration_us: number[];
    shift_us: number[];
    slack_us: (number | null)[];
    after: number[];
    before: number[];
    attributes: Attributes[];
  };
  marks: Record<Mark, number[]>;
  notes: Note[];
  path: { span: number[]; duration_us: number[] };
  processes: Process[];
  texts: string[];
}

export interface TraceAnswer {
  requests: RequestView[];
  warnings: string[];
}

/** The same for every spelling of an id: with dashes, in capitals, or padded with zeros. */
export function plainId(id: string): string {
  return /^[\da-f-]+$/i.test(id) ? id.toLowerCase().replace(/^[0-]+|-/g, "") : id;
}
