import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { Card } from "../../parts/Card";
import { Warnings } from "../../parts/Notice";
import { counted } from "../../parts/units";
import type { Rows } from "./answers";
import { cellText, measuresOf } from "./columns";
import { Trend } from "./Trend";

const ROWS_AT_ONCE = 200;

interface TableProps {
  result: Rows;
  measures: number[];
  charted?: number;
}

function RowTable({ result: { columns, rows }, measures, charted }: TableProps): JSX.Element {
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  const amounts = rows.map((row) => Math.abs(Number(row[charted ?? -1])) || 0);
  const largest = amounts.reduce((most, amount) => Math.max(most, amount), 0) || 1;
  const classOf = (index: number) => (measures.includes(index) ? "number" : undefined);
  return (
    <>
      <table class="rows">
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th key={index} class={classOf(index)}>
                {column}
              </th>
            ))}
            {charted !== undefined && (
              <th class="bar" aria-label={`${columns[charted]} as a bar`} />
            )}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row, place) => (
            <tr key={place}>
              {columns.map((column, index) => (
                <td key={index} class={classOf(index)} title={String(row[index])}>
                  {cellText(column, row[index], measures.includes(index))}
                </td>
              ))}
              {charted !== undefined && (
                <td class="bar">
                  <span style={{ width: `${(100 * (amounts[place] ?? 0)) / largest}%` }} />
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && <button onClick={() => setShown(shown * 4)}>Show more rows</button>}
    </>
  );
}

export function Result({ result, isLive }: { result: Rows; isLive?: boolean }): JSX.Element {
  const [choice, setChoice] = useState(-1);
  const measures = measuresOf(result);
  const charted = measures.includes(choice) ? choice : measures.at(-1);
  const controls =
    measures.length > 1 &&
    measures.map((index) => (
      <button key={index} aria-pressed={index === charted} onClick={() => setChoice(index)}>
        {result.columns[index]}
      </button>
    ));
  return (
    <Card title="Result" hint={counted(result.rows.length, "row")} controls={controls}>
      <Warnings warnings={result.warnings} open />
      {isLive && charted !== undefined && (
        <Trend result={result} measures={measures} charted={charted} />
      )}
      <RowTable result={result} measures={measures} charted={charted} />
    </Card>
  );
}
