import type { JSX } from "preact";

import type { Evidence } from "../../api/evidence";
import type { Finding } from "../../api/report";
import { NOT_FOUND, useSource } from "../../api/source";
import { useAnswer } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { Facts } from "../../parts/Facts";
import { Notice, Warnings } from "../../parts/Notice";
import { groupFlag } from "../../parts/shellWord";
import { count, duration } from "../../parts/units";
import type { ViewProps } from "../../shell/address";
import { HistogramCard } from "./HistogramCard";
import { PathCard } from "./PathCard";
import { selectedRange } from "./range";
import { RangeCard } from "./RangeCard";
import { TimeCard } from "./TimeCard";
import { VariableCards } from "./VariableCards";

const REFRESH_MS = 4000;

interface ChartsProps extends ViewProps {
  group: string;
  finding?: Finding;
}

function Figures({ evidence }: { evidence: Evidence }): JSX.Element {
  const isSampled = Math.round(evidence.estimated_count) > evidence.count;
  const facts = {
    Requests: count(evidence.count),
    "Before sampling": isSampled && `about ${count(evidence.estimated_count)}`,
    Median: duration(evidence.p50_us),
    p99: duration(evidence.p99_us),
    Slowest: duration(evidence.max_us),
    CoV: evidence.cov.toFixed(2),
  };
  return <Facts facts={facts} />;
}

function AllCharts(props: ChartsProps & { evidence: Evidence }): JSX.Element {
  const { evidence, finding, parameters } = props;
  if (!evidence.count) return <Notice>There is no finished request of this group to draw.</Notice>;
  const range = selectedRange(evidence.histogram, parameters);
  const chosen = parameters.get("variable");
  return (
    <>
      {finding?.kind === "stall" && finding.count === undefined && (
        <p class="muted">What follows is of the requests that did end.</p>
      )}
      <Figures evidence={evidence} />
      <div class="columns">
        <HistogramCard evidence={evidence} range={range} />
        <TimeCard evidence={evidence} range={range} />
      </div>
      {range && <RangeCard evidence={evidence} range={range} finding={finding?.id} />}
      <PathCard evidence={evidence} />
      <VariableCards evidence={evidence} finding={finding} range={range} chosen={chosen} />
      <Warnings warnings={evidence.warnings} />
    </>
  );
}

/** On a server, a finding that is over is shown by the requests up to its end. */
export function Charts(props: ChartsProps): JSX.Element {
  const { group, finding } = props;
  const isServer = useSource().kind === "server";
  const until = (isServer && finding?.ended) || undefined;
  const question = { route: "/evidence", parameters: { group, finding: finding?.id, until } };
  const outcome = useAnswer<Evidence>(question, until ? undefined : REFRESH_MS);
  if (!isServer && outcome.refusal?.status === NOT_FOUND)
    return (
      <Notice>
        This report has no charts of this group; it has room for those of its findings and its
        largest groups. For this one, run <code>pythia analyze{groupFlag(group)} --html FILE</code>{" "}
        on the same traces.
      </Notice>
    );
  return (
    <Answered outcome={outcome}>
      {(evidence) => <AllCharts {...props} evidence={evidence} />}
    </Answered>
  );
}
