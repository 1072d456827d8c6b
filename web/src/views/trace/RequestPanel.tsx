import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";

import type { Finding } from "../../api/report";
import { Facts } from "../../parts/Facts";
import { count, counted, duration, moment, percent } from "../../parts/units";
import { evidenceLink } from "../findings/FindingCard";
import type { Blame } from "./blame";
import { selectAmong } from "./commands";
import { Details } from "./Details";
import { FlowGraph } from "./FlowGraph";
import { lengthText } from "./labels";
import { Legend } from "./Legend";
import { Toolbar } from "./Toolbar";
import { cell, lengthOf, type Trace } from "./trace";
import { useExplorer, type Explorer } from "./useExplorer";
import { Waterfall } from "./Waterfall";

function Heading({ explorer }: { explorer: Explorer }): JSX.Element {
  const { root, spans, services, view } = explorer.trace;
  const { error, unfinished, synthetic } = view.marks;
  const stepper = (indices: number[]) => {
    const marked = () => indices.map((index) => cell(spans, index));
    return (
      indices.length > 0 && (
        <button class="tag slow" onClick={() => selectAmong(explorer, marked())}>
          {counted(indices.length, "span")} ›
        </button>
      )
    );
  };
  const facts = {
    Duration: lengthText(root),
    Spans: count(spans.length - synthetic.length),
    Services: count(services.size),
    Failed: stepper(error),
    Unfinished: stepper(unfinished),
    Began: view.start_us > 0 && moment(view.start_us / 1000),
    Trace: <code>{view.trace_id}</code>,
  };
  return (
    <header>
      <h1>
        <span class="muted">{root.process.service}</span> {root.name}
      </h1>
      <Facts facts={facts} />
    </header>
  );
}

function Verdict({ explorer, finding }: { explorer: Explorer; finding: Finding }): JSX.Element {
  const { blame, trace } = explorer;
  return (
    <p class={blame ? "notice error" : "notice"}>
      {finding.summary}{" "}
      {blame ? (
        <strong>
          Here it has {duration(blame.criticalUs)} of the critical path (
          {percent(blame.criticalUs / (lengthOf(trace.root) || 1))})
          {blame.spans.size > 1 && `, in ${counted(blame.spans.size, "span")}`}.
        </strong>
      ) : (
        "This request has no such span."
      )}{" "}
      <a href={evidenceLink(finding)}>See the evidence</a>
    </p>
  );
}

interface RequestPanelProps {
  parameters: URLSearchParams;
  trace: Trace;
  finding?: Finding;
  blame?: Blame;
}

export function RequestPanel(props: RequestPanelProps): JSX.Element {
  const { parameters, trace, finding, blame } = props;
  const explorer = useExplorer(parameters, trace, blame);
  const isGraph = parameters.get("as") === "graph";
  const panel = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const goToFind = (event: KeyboardEvent) => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      panel.current?.querySelector("input")?.select();
    };
    addEventListener("keydown", goToFind);
    return () => removeEventListener("keydown", goToFind);
  }, []);

  return (
    <>
      <Heading explorer={explorer} />
      {finding && <Verdict explorer={explorer} finding={finding} />}
      <div ref={panel} class="request-panel">
        <div class="spans">
          <Toolbar explorer={explorer} isGraph={isGraph} />
          {isGraph ? <FlowGraph explorer={explorer} /> : <Waterfall explorer={explorer} />}
          <Legend hasBlame={blame !== undefined} isGraph={isGraph} />
        </div>
        <Details explorer={explorer} />
      </div>
    </>
  );
}
