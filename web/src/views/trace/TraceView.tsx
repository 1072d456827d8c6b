import "./trace.css";
import "./waterfall.css";
import "./flow.css";

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import type { Finding, Report } from "../../api/report";
import { NOT_FOUND, useSource } from "../../api/source";
import { plainId, type TraceAnswer, type TracePage } from "../../api/traces";
import { useAnswer, type Outcome } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { Card } from "../../parts/Card";
import { Notice, Warnings } from "../../parts/Notice";
import { counted, duration } from "../../parts/units";
import { amendAddress, linkTo, type ViewProps } from "../../shell/address";
import { findBlame } from "./blame";
import { RequestPanel } from "./RequestPanel";
import { lengthOf, readTrace, type Trace } from "./trace";

/** A report knows a trace by one spelling of its id, which its list has. */
function useTrace(id: string): Outcome<TraceAnswer> {
  const isServer = useSource().kind === "server";
  const held = useAnswer<TracePage>(isServer ? undefined : { route: "/traces" }).value?.traces;
  const spelling = useMemo(() => {
    if (isServer) return encodeURIComponent(id);
    return held && (held.find((row) => plainId(row.trace_id) === plainId(id))?.trace_id ?? id);
  }, [isServer, held, id]);
  return useAnswer<TraceAnswer>(spelling ? { route: `/traces/${spelling}/view` } : undefined);
}

function Missing({ id }: { id: string }): JSX.Element {
  const isServer = useSource().kind === "server";
  const word = /^[\w-]+$/.test(id) ? id : "ID";
  return (
    <Card title={isServer ? "No such trace is stored" : "This report does not hold that trace"}>
      <p>
        {isServer
          ? `Trace ${id} may not have been sampled, or may have passed the time of retention.`
          : `A report has room for some traces only. If ${id} is in its input, this shows it:`}
      </p>
      {!isServer && <pre>pythia path INPUT --trace {word} --html trace.html</pre>}
      <p>
        <a href={linkTo("traces")}>Search the others</a>
      </p>
    </Card>
  );
}

function RequestChoice({ traces, chosen }: { traces: Trace[]; chosen: Trace }): JSX.Element {
  return (
    <label class="row">
      This trace has {counted(traces.length, "request")}:
      <select
        value={chosen.view.start_us}
        onChange={(event) => amendAddress({ start: event.currentTarget.value, span: "", zoom: "" })}
      >
        {traces.map(({ root, view }, index) => (
          <option key={index} value={view.start_us}>
            {index + 1}. {root.name}, {duration(lengthOf(root))}
          </option>
        ))}
      </select>
    </label>
  );
}

interface RequestsProps extends ViewProps {
  answer: TraceAnswer;
  finding?: Finding;
}

/** Of several requests with one id, it shows the one asked for, or where the finding has most. */
function Requests({ parameters, answer, finding }: RequestsProps): JSX.Element {
  const traces = useMemo(() => answer.requests.map(readTrace), [answer]);
  const ranked = useMemo(
    () =>
      traces
        .map((trace, index) => ({ index, trace, blame: finding && findBlame(trace, finding) }))
        .sort((a, b) => (b.blame?.criticalUs ?? 0) - (a.blame?.criticalUs ?? 0)),
    [traces, finding],
  );
  const start = parameters.get("start");
  const chosen = ranked.find(({ trace }) => String(trace.view.start_us) === start) ?? ranked[0];
  if (!chosen) return <Notice>This trace has no request.</Notice>;
  return (
    <>
      {traces.length > 1 && <RequestChoice traces={traces} chosen={chosen.trace} />}
      <RequestPanel
        key={[chosen.trace.view.trace_id, chosen.index, finding?.id].join()}
        parameters={parameters}
        trace={chosen.trace}
        finding={finding}
        blame={chosen.blame}
      />
      <Warnings warnings={answer.warnings} />
    </>
  );
}

export function TraceView({ parameters }: ViewProps): JSX.Element {
  const id = parameters.get("id")?.trim() ?? "";
  const findingId = parameters.get("finding");
  const outcome = useTrace(id);
  const report = useAnswer<Report>(findingId ? { route: "/report" } : undefined);
  if (!id)
    return (
      <Notice>
        This address names no trace. <a href={linkTo("traces")}>Search for one.</a>
      </Notice>
    );
  if (outcome.refusal?.status === NOT_FOUND) return <Missing id={id} />;

  const isReady = !findingId || report.value !== undefined || report.refusal !== undefined;
  const finding = report.value?.findings.find((finding) => finding.id === findingId);
  return (
    <div class="trace-view">
      {findingId && isReady && !finding && <Notice>The finding is no longer reported.</Notice>}
      <Answered outcome={{ ...outcome, value: isReady ? outcome.value : undefined }}>
        {(answer) => <Requests parameters={parameters} answer={answer} finding={finding} />}
      </Answered>
    </div>
  );
}
