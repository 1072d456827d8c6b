import "./query.css";

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { useAbout } from "../../api/about";
import { useSource } from "../../api/source";
import { useAnswer } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { Card } from "../../parts/Card";
import { Notice } from "../../parts/Notice";
import { linkTo, type ViewProps } from "../../shell/address";
import type { Catalogue, Rows } from "./answers";
import { Editor } from "./Editor";
import { Points } from "./Points";
import { Result } from "./Result";
import { LiveRun, RecordedRun } from "./Runs";

const POINTS_EVERY_MS = 10_000;
const HINT = "Group what happens at one point by what came before it. Ctrl-Space completes.";

/** A link can run a query on recorded traces, but only a click puts one into processes. */
function Workbench({ asked, catalogue }: { asked: string; catalogue?: Catalogue }): JSX.Element {
  const [text, setText] = useState(asked);
  const [liveText, setLiveText] = useState("");
  const [runs, setRuns] = useState(0);
  const canControl = useAbout()?.can_control;
  useEffect(() => {
    setText(asked);
    setLiveText("");
  }, [asked]);
  const run = (): void => {
    location.hash = linkTo("query", { text });
    setLiveText("");
    setRuns(runs + 1);
  };

  return (
    <>
      <Card title="Ask a causal question" hint={HINT}>
        <Editor text={text} catalogue={catalogue} onChange={setText} onRun={run} />
        <div class="row">
          <button class="primary" disabled={!text} title="Ctrl-Enter" onClick={run}>
            Run on the traces
          </button>
          {canControl && (
            <button disabled={!text && !liveText} onClick={() => setLiveText(liveText ? "" : text)}>
              {liveText ? "Take it out of the processes" : "Run in the traced processes"}
            </button>
          )}
        </div>
      </Card>
      {liveText && <LiveRun key={liveText} text={liveText} />}
      {!liveText && asked && <RecordedRun key={`${runs} ${asked}`} text={asked} />}
    </>
  );
}

function PastQueries(): JSX.Element {
  const own = useAnswer<Rows>({ route: "/query" }).value;
  const besides = useAnswer<{ queries?: Rows[] }>({ route: "/report" }).value?.queries;
  return (
    <>
      {(own ? [own] : (besides ?? [])).map((result) => (
        <>
          <pre>{result.text}</pre>
          <Result result={result} />
        </>
      ))}
      <Notice>
        A report cannot run a query. Use <code>pythia query TEXT INPUT</code>, or drop the traces on
        the page of <code>pythia serve</code>.
      </Notice>
    </>
  );
}

export function QueryView({ parameters }: ViewProps): JSX.Element {
  const canRun = useSource().kind !== "report";
  const points = useAnswer<Catalogue>({ route: "/query/points" }, POINTS_EVERY_MS);
  return (
    <div class="stack query">
      {canRun ? (
        <Workbench asked={parameters.get("text") ?? ""} catalogue={points.value} />
      ) : (
        <PastQueries />
      )}
      <Answered outcome={points}>
        {(catalogue) =>
          catalogue.points.length > 0 && <Points catalogue={catalogue} canRun={canRun} />
        }
      </Answered>
    </div>
  );
}
