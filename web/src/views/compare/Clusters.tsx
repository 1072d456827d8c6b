import type { JSX } from "preact";

import type { Cluster, Trait } from "../../api/comparison";
import { Card } from "../../parts/Card";
import { FirstRows } from "../../parts/FirstRows";
import { count, duration, figure } from "../../parts/units";
import { TraceLink } from "./TraceLink";

const FIRST_TYPES = 4;

function traitText(trait: Trait): string {
  return "median_us" in trait
    ? `${trait.metric}: ${duration(trait.median_us)}, against ${duration(trait.baseline_median_us)}`
    : `${trait.metric}: ${figure(trait.median)}, against ${figure(trait.baseline_median)}`;
}

/** From the least latency to the 99th percentile, with a mark at the median. */
function Range({ cluster, scaleUs }: { cluster: Cluster; scaleUs: number }): JSX.Element {
  const { min_us: from, p50_us: median, p99_us: to } = cluster;
  const along = (us: number) => `${(100 * us) / (scaleUs || 1)}%`;
  return (
    <div class={cluster.slow ? "range slow" : "range"}>
      <span style={{ left: along(from), width: along(to - from) }} />
      <i style={{ left: along(median) }} />
    </div>
  );
}

function TypeRows({ clusters }: { clusters: Cluster[] }): JSX.Element {
  const scaleUs = Math.max(...clusters.map((cluster) => cluster.p99_us));
  return (
    <tbody>
      <tr>
        <th scope="rowgroup" colSpan={7}>
          <b>{clusters[0]?.group}</b>
        </th>
      </tr>
      {clusters.map((cluster, index) => (
        <tr key={index}>
          <td class="narrow">
            <span class={cluster.slow ? "tag slow" : "tag"}>{cluster.slow ? "slow" : "fast"}</span>
          </td>
          <td class="number narrow">{count(cluster.count)}</td>
          <td class="number narrow">{duration(cluster.p50_us)}</td>
          <td class="number narrow">
            {duration(cluster.min_us)} – {duration(cluster.p99_us)}
          </td>
          <td class="narrow picture">
            <Range cluster={cluster} scaleUs={scaleUs} />
          </td>
          <td>
            {cluster.baseline && <span class="muted">The baseline</span>}
            {cluster.cut && <div class="muted">A long tail, cut off by its latency alone</div>}
            {cluster.traits.map((trait) => (
              <div key={trait.metric}>{traitText(trait)}</div>
            ))}
          </td>
          <td class="number">
            <TraceLink ids={cluster.trace_ids}>Example</TraceLink>
          </td>
        </tr>
      ))}
    </tbody>
  );
}

export function Clusters({ clusters }: { clusters: Cluster[] }): JSX.Element {
  const byType = new Map<string, Cluster[]>();
  for (const cluster of clusters)
    byType.set(cluster.group, [...(byType.get(cluster.group) ?? []), cluster]);
  const divided = [...byType.values()].filter((ofType) => ofType.length > 1);
  if (!divided.length) return <></>;
  return (
    <Card
      title="Clusters"
      hint="The kinds of request within a type, cut apart where a metric has a valley between two modes."
    >
      <FirstRows rows={divided} first={FIRST_TYPES}>
        {(shown) => (
          <table class="clusters">
            <thead>
              <tr>
                <th>Side</th>
                <th class="number">Requests</th>
                <th class="number">Median</th>
                <th class="number">Least – p99</th>
                <td class="picture" />
                <th colSpan={2}>What sets it apart</th>
              </tr>
            </thead>
            {shown.map((ofType) => (
              <TypeRows key={ofType[0]?.group} clusters={ofType} />
            ))}
          </table>
        )}
      </FirstRows>
    </Card>
  );
}
