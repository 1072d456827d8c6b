import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { Group } from "../../api/report";
import { Card } from "../../parts/Card";
import { FirstRows } from "../../parts/FirstRows";
import { count, duration, percent, placeName } from "../../parts/units";
import { linkTo } from "../../shell/address";

const ROWS_AT_FIRST = 12;

function GroupRow({ group }: { group: Group }): JSX.Element {
  const largest = group.time[0];
  return (
    <tr>
      <td>
        <a href={linkTo("group", { name: group.name })}>{group.name}</a>
      </td>
      <td class="number">{count(group.count)}</td>
      <td class="number">{count(group.errors)}</td>
      <td class="number">{duration(group.p50_us)}</td>
      <td class="number">{duration(group.p99_us)}</td>
      <td class="number">{group.cov.toFixed(2)}</td>
      <td>
        {largest && group.mean_us > 0 && (
          <>
            {placeName(largest)}{" "}
            <span class="muted">{percent(largest.mean_us / group.mean_us)}</span>
          </>
        )}
      </td>
    </tr>
  );
}

export function GroupTable({ groups }: { groups: Group[] }): JSX.Element {
  const [sought, setSought] = useState("");
  const found = groups.filter(({ name }) => name.toLowerCase().includes(sought.toLowerCase()));
  const filter = (groups.length > ROWS_AT_FIRST || sought) && (
    <input
      type="search"
      aria-label="Filter the types"
      placeholder="Filter"
      value={sought}
      onInput={(event) => setSought(event.currentTarget.value)}
    />
  );
  return (
    <Card title="Request types" controls={filter}>
      <FirstRows rows={found} first={ROWS_AT_FIRST}>
        {(rows) => (
          <table>
            <thead>
              <tr>
                <th>Type</th>
                <th class="number">Requests</th>
                <th class="number">Failed</th>
                <th class="number">Median</th>
                <th class="number">p99</th>
                <th class="number">
                  <abbr title="Standard deviation over mean">CoV</abbr>
                </th>
                <th>Most time is in</th>
              </tr>
            </thead>
            <tbody>
              {rows.map((group) => (
                <GroupRow key={group.name} group={group} />
              ))}
            </tbody>
          </table>
        )}
      </FirstRows>
      {!found.length && <p class="muted">No type has that in its name.</p>}
    </Card>
  );
}
