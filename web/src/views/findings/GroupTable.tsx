import type { JSX } from "preact";

import type { Group } from "../../api/report";
import { Card } from "../../parts/Card";
import { count, duration, percent, placeName } from "../../parts/units";
import { linkTo } from "../../shell/address";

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
  return (
    <Card title="Request types">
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
          {groups.map((group) => (
            <GroupRow key={group.name} group={group} />
          ))}
        </tbody>
      </table>
    </Card>
  );
}
