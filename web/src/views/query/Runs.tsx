/** The two ways to run a query. */
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { BAD_REQUEST, useSource, type Refusal } from "../../api/source";
import { useAnswer, type Outcome } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { Notice } from "../../parts/Notice";
import type { Rows } from "./answers";
import { Result } from "./Result";

const RECORDED_EVERY_MS = 3000;
const LIVE_EVERY_MS = 1000;

/** Its lines point at the place, so they must keep their columns. */
function Mistake({ refusal }: { refusal: Refusal }): JSX.Element {
  return (
    <Notice tone="error">
      <pre class="mistake">{refusal.message}</pre>
    </Notice>
  );
}

function Shown({ outcome }: { outcome: Outcome<Rows> }): JSX.Element {
  const isLive = useSource().kind === "server";
  if (outcome.refusal?.status === BAD_REQUEST) return <Mistake refusal={outcome.refusal} />;
  return (
    <Answered outcome={outcome}>{(rows) => <Result result={rows} isLive={isLive} />}</Answered>
  );
}

export function RecordedRun({ text }: { text: string }): JSX.Element {
  const [isMistaken, setMistaken] = useState(false);
  const question = { route: "/query", body: text };
  const outcome = useAnswer<Rows>(question, isMistaken ? undefined : RECORDED_EVERY_MS);
  useEffect(() => setMistaken(outcome.refusal?.status === BAD_REQUEST), [outcome.refusal]);
  return <Shown outcome={outcome} />;
}

/** The query is in the traced processes for as long as this is on the page. */
export function LiveRun({ text }: { text: string }): JSX.Element {
  const source = useSource();
  const [route, setRoute] = useState<string | undefined>(undefined);
  const [refusal, setRefusal] = useState<Refusal | undefined>(undefined);
  useEffect(() => {
    const installed = source
      .ask<{ id: number }>({ route: "/live-queries", body: text })
      .then(({ id }) => `/live-queries/${id}`);
    installed.then(setRoute, setRefusal);
    const remove = () =>
      void installed
        .then((route) => source.ask({ route, method: "DELETE" }))
        .catch(() => undefined);
    addEventListener("pagehide", remove);
    return () => {
      removeEventListener("pagehide", remove);
      remove();
    };
  }, [source, text]);
  const outcome = useAnswer<Rows>(route ? { route } : undefined, LIVE_EVERY_MS);
  return <Shown outcome={refusal ? { ...outcome, refusal } : outcome} />;
}
