import type { JSX } from "preact";

import type { Finding } from "../../api/report";
import { useCanOpen } from "../../api/useCanOpen";
import { Sentence } from "../../parts/Sentence";
import { counted, percent } from "../../parts/units";
import { linkTo } from "../../shell/address";
import { FindingFacts, waitName } from "../findings/FindingCard";
import { TraceLinks } from "./TraceLinks";

/** The outermost frames, which a stack keeps when it loses its middle. */
const STACK_HEAD = 8;

function Stack({ finding: { stack, stack_omitted: omitted } }: { finding: Finding }): JSX.Element {
  const frames = omitted ? stack.toSpliced(STACK_HEAD, 0, `(${counted(omitted, "call")})`) : stack;
  return (
    <ol class="frames" aria-label="Stack">
      {frames.map((frame, index) => (
        <li key={index}>{frame}</li>
      ))}
    </ol>
  );
}

function waitsOf({ wait, wait_shares: shares, system_call: call }: Finding): string {
  return Object.entries(shares)
    .filter(([, share]) => share >= 0.005)
    .sort(([, a], [, b]) => b - a)
    .map(([name, share]) => {
      const where = name === wait && call ? ` in ${call}` : "";
      return `${waitName(name)}${where}: ${percent(share)}`;
    })
    .join(", ");
}

function holderOf({ blocked_by: holder }: Finding): string {
  if (!holder) return "";
  const thread = holder.pid ? ` (pid ${holder.pid}, tid ${holder.tid})` : "";
  const meanwhile = holder.wait ? `; its own chief wait: ${waitName(holder.wait)}` : "";
  return `${holder.name}${thread}, for ${percent(holder.share)} of the wait${meanwhile}`;
}

function stuckOf({ thread_count: threads, pid, tid }: Finding): string {
  return threads
    ? `${counted(threads, "thread")}; the longest is pid ${pid ?? 0}, tid ${tid ?? 0}`
    : "";
}

function OtherGroups({ finding }: { finding: Finding }): JSX.Element {
  const links = finding.other_groups.map((name) => (
    <a key={name} href={linkTo("group", { name })}>
      {name}
    </a>
  ));
  return <span class="row">{links}</span>;
}

export function FindingDetails({ finding }: { finding: Finding }): JSX.Element {
  const canOpen = useCanOpen();
  const examples = finding.examples.filter(canOpen);
  const lines = Object.entries({
    Stack: finding.stack.length > 0 && <Stack finding={finding} />,
    Waits: waitsOf(finding),
    Holder: holderOf(finding),
    [finding.count === undefined ? "Stuck" : "Held"]: stuckOf(finding),
    "Only where":
      finding.subgroup && `${finding.subgroup}. The charts below are of the whole group.`,
    "Also in": finding.other_groups.length > 0 && <OtherGroups finding={finding} />,
    Next: <Sentence text={finding.next_step} />,
  }).filter(([, value]) => value);
  return (
    <article class="card claim">
      <h2>{finding.summary}</h2>
      <FindingFacts finding={finding} />
      <dl class="particulars">
        {lines.map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {examples.length > 0 && (
        <div class="row">
          <TraceLinks examples={examples.map((id) => ({ trace_id: id }))} finding={finding.id} />
        </div>
      )}
    </article>
  );
}
