import { useEffect, useState } from "preact/hooks";

import { queryString, Refusal, useSource, type Question } from "./source";

/** With neither a value nor a refusal, it is still awaited. */
export interface Outcome<Answer> {
  /** The latest; it stays when asking again fails. */
  value?: Answer;
  refusal?: Refusal;
  askAgain: () => void;
}

function asRefusal(error: unknown): Refusal {
  return error instanceof Refusal ? error : new Refusal(0, String(error));
}

/** Asks whenever the question changes. With `everyMs`, a server is asked over and over. */
export function useAnswer<Answer>(
  question: Question | undefined,
  everyMs?: number,
): Outcome<Answer> {
  const source = useSource();
  const key =
    question && JSON.stringify([question.route, queryString(question.parameters), question.body]);
  const [state, setState] = useState<{ key?: string; value?: Answer; refusal?: Refusal }>({});
  const [round, setRound] = useState(0);

  useEffect(() => {
    if (!question) return;
    const abandoned = new AbortController();
    let timer: number | undefined;
    const ask = async (isWanted: boolean): Promise<void> => {
      try {
        const value = isWanted && (await source.ask<Answer>(question, abandoned.signal));
        if (abandoned.signal.aborted) return;
        if (value !== false) setState({ key, value });
      } catch (error) {
        if (abandoned.signal.aborted) return;
        setState((last) => ({ ...(last.key === key ? last : { key }), refusal: asRefusal(error) }));
      }
      if (everyMs && source.kind === "server")
        timer = setTimeout(() => void ask(!document.hidden), everyMs);
    };
    void ask(true);
    return () => {
      abandoned.abort();
      clearTimeout(timer);
    };
  }, [source, key, everyMs, round]);

  const { value, refusal }: typeof state = state.key === key ? state : {};
  return { value, refusal, askAgain: () => setRound((last) => last + 1) };
}
