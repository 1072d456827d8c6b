/** How to show a result's columns, as far as their names and cells tell. */
import { duration } from "../../parts/units";
import type { Cell, Rows } from "./answers";

const AGGREGATE = /^(COUNT|SUM|MIN|MAX|AVERAGE|AVG|MEDIAN|P\d+|QUANTILE|PERCENTILE)\b/i;
const TIME = /^(?!COUNT)(\w+\()?([\w$]+\.)?duration(,[^)]*)?\)?$|_us$/i;

const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });

export function isTime(column: string): boolean {
  return TIME.test(column);
}

export function cellText(column: string, cell: Cell | undefined, isMeasure: boolean): string {
  if (typeof cell !== "number") return String(cell ?? "null");
  if (isTime(column)) return duration(cell);
  return isMeasure ? exact.format(cell) : String(cell);
}

/** The indexes of the columns that hold amounts. The others name the row. */
export function measuresOf({ text, columns, rows }: Rows): number[] {
  const namesAggregate = (column: string) =>
    [...text.matchAll(/(?:\)|COUNT)\s+As\s+([\w$]+)/gi)].some(([, name]) => name === column);
  return [...columns.entries()]
    .filter(([, column]) => AGGREGATE.test(column) || isTime(column) || namesAggregate(column))
    .filter(([index]) => rows.some((row) => typeof row[index] === "number"))
    .map(([index]) => index);
}

export function rowLabel(row: Cell[], measures: number[]): string {
  const keys = row.filter((_, index) => !measures.includes(index));
  return keys.map((cell) => String(cell ?? "null")).join(", ") || "all";
}
