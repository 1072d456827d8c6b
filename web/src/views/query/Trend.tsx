import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";

import { seriesColour } from "../../parts/colours";
import { Plot } from "../../parts/Plot";
import type { Cell, Rows } from "./answers";
import { isTime, rowLabel } from "./columns";

const READINGS_MAX = 300;
const LINES_MAX = 6;

interface Reading {
  timeMs: number;
  rows: Map<string, Cell[]>;
}

interface TrendProps {
  result: Rows;
  measures: number[];
  charted: number;
}

/** How the largest rows have changed from one answer to the next. */
export function Trend({ result, measures, charted }: TrendProps): JSX.Element {
  const readings = useRef<Reading[]>([]);
  const labels = useRef<string[]>([]);
  const amount = (row?: Cell[]) => (typeof row?.[charted] === "number" ? row[charted] : null);
  const largest = result.rows
    .toSorted((a, b) => (amount(b) ?? 0) - (amount(a) ?? 0))
    .slice(0, LINES_MAX * 4);

  useMemo(() => {
    const rows = new Map(largest.map((row) => [rowLabel(row, measures), row]));
    readings.current = [...readings.current.slice(1 - READINGS_MAX), { timeMs: Date.now(), rows }];
    // A line keeps its colour for as long as its row is among the large ones.
    const kept = labels.current.filter((label) => rows.has(label));
    labels.current = [...new Set([...kept, ...rows.keys()])].slice(0, LINES_MAX);
  }, [result]);

  const column = result.columns[charted] ?? "";
  if (readings.current.length < 2)
    return <div class="trend-awaited muted">The chart begins with the next answer.</div>;
  return (
    <Plot
      label={`${column} over time`}
      x={{ unit: "time" }}
      y={{ unit: isTime(column) ? "duration" : "number", label: column }}
      xs={readings.current.map(({ timeMs }) => timeMs)}
      series={labels.current.map((label, index) => ({
        label,
        colour: seriesColour(index),
        shape: index % 2 ? "dashes" : "line",
        values: readings.current.map(({ rows }) => amount(rows.get(label))),
      }))}
    />
  );
}
