import type { JSX } from "preact";

import type { Finding, Holder } from "../../api/report";
import { useCanOpen } from "../../api/useCanOpen";
import { Bars } from "../../parts/Bars";
import { Facts } from "../../parts/Facts";
import { Sentence } from "../../parts/Sentence";
import { Share } from "../../parts/Share";
import { count, duration, moment } from "../../parts/units";
import { linkTo } from "../../shell/address";

const SHARE_OF: Record<Finding["kind"], string> = {
  variance: "Share of the variance",
  slow: "Share of the time",
  regression: "Share of the slowdown",
  anomaly: "Share of the request",
  stall: "Share of the request",
};

export function evidenceLink({ kind, group, id }: Finding): string {
  if (kind === "regression") return linkTo("compare");
  return linkTo("group", { name: group ?? undefined, finding: id });
}

export function waitName(wait: string): string {
  return { cpu: "CPU", runqueue: "run queue" }[wait] ?? wait.replace("_", " ");
}

function HolderName({ holder }: { holder: Holder }): JSX.Element {
  const canOpen = useCanOpen();
  return (
    <span title={`pid ${holder.pid}, tid ${holder.tid}`}>
      {holder.name}
      {holder.trace_id && canOpen(holder.trace_id) && (
        <>
          , in <a href={linkTo("trace", { id: holder.trace_id })}>this request</a>
        </>
      )}
    </span>
  );
}

function leadUp({ lead_up: events = [] }: Finding): string | undefined {
  const types = [...new Set(events.map((event) => event.request))].join(", ");
  return events[0] && `${types} (${events.length} in ${duration(events[0].earlier_us)})`;
}

export function FindingFacts({ finding }: { finding: Finding }): JSX.Element {
  const { kind, wait, layer, blocked_by: holder, file, line } = finding;
  const variable = finding.variables[0];
  const facts = {
    [SHARE_OF[kind]]: finding.share > 0 && <Share share={finding.share} isSlow />,
    [kind === "stall" ? "Stalled for" : "At stake in a request"]: duration(finding.impact_us),
    Times: finding.count !== undefined && count(finding.count),
    Longest: (finding.count ?? 0) > 1 && duration(finding.longest_us ?? 0),
    "Led up to it": leadUp(finding),
    Wait: wait && `${waitName(wait)}${layer ? `, a ${layer} problem` : ""}`,
    "Blocked by": holder && <HolderName holder={holder} />,
    "Goes with": variable && `${variable.name} (r = ${variable.correlation.toFixed(2)})`,
    Source: file && <code>{line ? `${file}:${line}` : file}</code>,
    "Over since": finding.ended && moment(finding.ended),
  };
  return <Facts facts={facts} />;
}

function Thumbnail({ latency }: { latency: Finding["latency"] }): JSX.Element {
  const { histogram, min_us: min, max_us: max } = latency;
  if (histogram.filter(Boolean).length < 2) return <></>;
  return (
    <figure class="thumbnail">
      <Bars counts={histogram} label="Histogram of the latency, on a logarithmic scale" />
      <figcaption>
        <span>{duration(min)}</span>
        <span>{duration(max)}</span>
      </figcaption>
    </figure>
  );
}

export function FindingCard({ finding, rank }: { finding: Finding; rank: number }): JSX.Element {
  const example = finding.examples.find(useCanOpen());
  return (
    <article class="card finding">
      <span class="rank">{rank}</span>
      <h2>
        <a href={evidenceLink(finding)}>{finding.summary}</a>
      </h2>
      <div class="figures">
        <FindingFacts finding={finding} />
        <Thumbnail latency={finding.latency} />
      </div>
      <p class="muted">
        <Sentence text={finding.next_step} />
      </p>
      <div class="row">
        <a class={rank === 1 ? "button primary" : "button"} href={evidenceLink(finding)}>
          See the evidence
        </a>
        {example && (
          <a class="button" href={linkTo("trace", { id: example, finding: finding.id })}>
            Example trace
          </a>
        )}
        {finding.unfinished && <span class="tag">the search had not finished</span>}
      </div>
    </article>
  );
}
