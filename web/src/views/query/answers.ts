/** What /query and /query/points answer; see docs/query.md. */

export type Cell = string | number | boolean | null;

export interface Rows {
  text: string;
  columns: string[];
  rows: Cell[][];
  overflow: number;
  warnings: string[];
}

export interface TracePoint {
  name: string;
  count?: number;
  services: string[];
  exports: string[];
}

export interface Catalogue {
  points: TracePoint[];
  common_exports: string[];
  warnings: string[];
}
