import "./lineage.css";

import type { JSX } from "preact";

import { useSource } from "../../api/source";
import { useAnswer } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { Card } from "../../parts/Card";
import { count, counted } from "../../parts/units";
import { amendAddress, type ViewProps } from "../../shell/address";
import { Budget } from "./Budget";
import { ContextTree } from "./ContextTree";
import { Cycles } from "./Cycles";
import { Decisions } from "./Decisions";
import type { Loop, LoopReport } from "./loop";
import { useSteering, type Steering } from "./useSteering";

const REFRESH_MS = 1000;

function NoLoop(): JSX.Element {
  const isLive = useSource().kind === "server";
  return (
    <Card
      title="How to start one"
      hint="The loop turns points on and off until it has the cause. Its decisions are shown here."
    >
      <pre>
        {isLive && `pythia node --server ${location.origin} --allow 'NAME'  # for this server\n`}
        {"pythia run --ui -- COMMAND  # starts a program\n"}
        {"pythia attach --ui PID  # enters one that runs\n"}
        {"pythia replay TRACES --html report.html  # searches a recording"}
      </pre>
    </Card>
  );
}

function headline(loop: Loop, report: LoopReport, isLive: boolean): string {
  const cycles = counted(loop.cycles, "cycle");
  if (loop.search_space.some((tree) => tree.searching))
    return isLive ? `Searching, in cycle ${count(loop.cycles)}` : `Still searching after ${cycles}`;
  if (report.findings.length) return `${counted(report.findings.length, "finding")} in ${cycles}`;
  return loop.lineage.length ? `No finding after ${cycles}` : "Nothing has called for a search";
}

function GroupChoice({ loop, group }: { loop: Loop; group?: string }): JSX.Element {
  const named = [...loop.search_space, ...loop.lineage].flatMap((each) => each.group ?? []);
  const groups = [...new Set(named)];
  if (groups.length < 2 && !group) return <></>;
  return (
    <select
      aria-label="Request type"
      value={group ?? ""}
      onChange={(event) => amendAddress({ group: event.currentTarget.value })}
    >
      <option value="">All request types</option>
      {groups.map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}

interface SearchProps extends ViewProps {
  loop: Loop;
  report: LoopReport;
  steering: Steering;
}

function Search({ loop, report, steering, parameters }: SearchProps): JSX.Element {
  const isLive = useSource().kind === "server";
  const group = parameters.get("group") ?? undefined;
  const tree = loop.search_space.find((each) => !group || each.group === group);
  return (
    <>
      <div class="headline">
        <h1>{headline(loop, report, isLive)}</h1>
        <span class="muted">
          with {count(loop.enabled)} of {counted(loop.available, "point")} on
        </span>
        <GroupChoice loop={loop} group={group} />
      </div>
      <Decisions findings={report.findings} steering={steering} />
      <Budget loop={loop} />
      <div class="columns">
        <Cycles loop={loop} group={group} />
        {tree ? (
          <ContextTree
            tree={tree}
            findings={report.findings}
            sought={parameters.get("find") ?? ""}
            steering={steering}
          />
        ) : (
          <Card title="Calling contexts">
            <p class="muted">
              {loop.search_space_omitted
                ? `Left out: those of ${counted(loop.search_space_omitted, "request type")}.`
                : "No such request has come yet."}
            </p>
          </Card>
        )}
      </div>
    </>
  );
}

function Lineage({ report, parameters }: ViewProps & { report: LoopReport }): JSX.Element {
  const steering = useSteering();
  const isLive = useSource().kind === "server";
  const loop = report.instrumentation;
  if (loop)
    return <Search loop={loop} report={report} steering={steering} parameters={parameters} />;
  return (
    <>
      <h1>No loop has run</h1>
      {isLive && <Decisions findings={report.findings} steering={steering} />}
      <NoLoop />
    </>
  );
}

export function LineageView({ parameters }: ViewProps): JSX.Element {
  const outcome = useAnswer<LoopReport>({ route: "/report" }, REFRESH_MS);
  return (
    <div class="stack lineage">
      <Answered outcome={outcome}>
        {(report) => <Lineage report={report} parameters={parameters} />}
      </Answered>
    </div>
  );
}
