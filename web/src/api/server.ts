/** The server that the page came from. */
import { recall, remember } from "../shell/memory";
import { queryString, Refusal, type Question, type Source } from "./source";

export function setToken(token: string): void {
  remember("token", token.trim());
}

/** It is taken out, so that a link which is copied from the address bar gives nothing away. */
export function takeTokenFromAddress(): boolean {
  const token = /^#token=([\x21-\x7e]+)$/.exec(location.hash)?.[1];
  if (!token) return false;
  setToken(token);
  history.replaceState(null, "", "#/");
  return true;
}

async function refusalOf(response: Response): Promise<Refusal> {
  const body = (await response.json().catch(() => ({}))) as { error?: string };
  return new Refusal(response.status, body.error ?? `The server answered ${response.status}.`);
}

/** The answer as it came, if it is a success. */
export async function call(question: Question, signal?: AbortSignal): Promise<Response> {
  const address = `api/v1${question.route}${queryString(question.parameters)}`;
  const response = await fetch(address, {
    method: question.method ?? (question.body === undefined ? "GET" : "POST"),
    headers: { Authorization: `Bearer ${recall("token") ?? ""}` },
    body: question.body,
    keepalive: question.method === "DELETE", // it may be sent as the page closes
    signal,
  }).catch(() => {
    throw new Refusal(0, "Pythia does not answer. It may have ended.");
  });
  if (!response.ok) throw await refusalOf(response);
  return response;
}

export const serverSource: Source = {
  kind: "server",
  subject: location.host,
  async ask<Answer>(question: Question, signal?: AbortSignal): Promise<Answer> {
    const response = await call(question, signal);
    const isJson = response.headers.get("Content-Type")?.includes("json");
    return (await (isJson ? response.json() : response.text())) as Answer;
  },
};
