import type { JSX } from "preact";

import type { Flow, FlowsReport } from "../../api/comparison";
import { useAnswer } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { Card } from "../../parts/Card";
import { FirstRows } from "../../parts/FirstRows";
import { Warnings } from "../../parts/Notice";
import { duration, figure } from "../../parts/units";
import { TraceLink } from "./TraceLink";

const FIRST_FLOWS = 8;
const SCORE_MIN = 1;

function FlowRow({ flow }: { flow: Flow }): JSX.Element {
  const peer = flow.compared_with;
  return (
    <tr>
      <td class="narrow">
        <span class="tag slow">{figure(flow.score)}</span>
      </td>
      <td>
        {flow.summary}
        <div class="muted">in {flow.group}</div>
      </td>
      <td class="number">{duration(flow.duration_us)}</td>
      <td class="number">
        <TraceLink ids={[flow.trace_id]}>This request</TraceLink>
      </td>
      <td class="number">
        {peer && (
          <TraceLink ids={[peer.trace_id]}>
            {peer.known_good ? "A known-good one" : "A similar one"}
          </TraceLink>
        )}
      </td>
    </tr>
  );
}

function FlowTable({ report }: { report: FlowsReport }): JSX.Element {
  const unusual = report.flows.filter((flow) => flow.score >= SCORE_MIN);
  if (!unusual.length)
    return (
      <p class="muted">
        {report.verdict === "healthy"
          ? "None: every request has others like it."
          : "There are too few requests to tell."}
      </p>
    );
  return (
    <FirstRows rows={unusual} first={FIRST_FLOWS}>
      {(shown) => (
        <table>
          <thead>
            <tr>
              <th>Score</th>
              <th>What sets it apart</th>
              <th class="number">Took</th>
              <th class="number">Trace</th>
              <th class="number">Compared with</th>
            </tr>
          </thead>
          <tbody>
            {shown.map((flow, index) => (
              <FlowRow key={index} flow={flow} />
            ))}
          </tbody>
        </table>
      )}
    </FirstRows>
  );
}

export function Flows({ group }: { group: string }): JSX.Element {
  const outcome = useAnswer<FlowsReport>({ route: "/anomalies", parameters: { group } });
  return (
    <Card
      title="Anomalous flows"
      hint="Single requests unlike the others of their type. A score of 1 is the edge of the ordinary."
    >
      <Answered outcome={outcome}>
        {(report) => (
          <>
            <Warnings warnings={report.warnings} open />
            <FlowTable report={report} />
          </>
        )}
      </Answered>
    </Card>
  );
}
