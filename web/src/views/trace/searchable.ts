/** Lets a report answer searches as a server does, over the traces that it holds. */
import { queryString, type Question, type Source } from "../../api/source";
import type { ListedRequest, TraceAnswer, TracePage } from "../../api/traces";
import { parseCondition, parseDuration } from "./conditions";

const PAGE_LENGTH = 100;

async function viewOf(report: Source, row: ListedRequest) {
  const { requests } = await report.ask<TraceAnswer>({ route: `/traces/${row.trace_id}/view` });
  return requests.find((request) => request.start_us === row.start_us);
}

async function search(report: Source, query: URLSearchParams): Promise<TracePage> {
  const bound = (name: string) => (query.has(name) ? parseDuration(query.get(name) ?? "") : 0);
  const [shortest, longest] = [bound("min_duration"), bound("max_duration") || Infinity];
  const conditions = query.getAll("where").map(parseCondition);
  const held = await report.ask<TracePage>({ route: "/traces" });

  const found: ListedRequest[] = [];
  for (const row of held.traces) {
    if (row.group !== (query.get("group") ?? row.group)) continue;
    if (row.duration_us < shortest || row.duration_us > longest) continue;
    const view = conditions.length ? await viewOf(report, row) : undefined;
    if (conditions.every((holds) => view && holds(view))) found.push(row);
  }
  if (query.get("order") === "slowest") found.sort((a, b) => b.duration_us - a.duration_us);
  const first = Number(query.get("page"));
  const end = first + PAGE_LENGTH;
  const next = end < found.length ? String(end) : null;
  return { traces: found.slice(first, end), next_page: next, warnings: held.warnings };
}

export function searchable(source: Source): Source {
  if (source.kind === "server") return source;
  return {
    ...source,
    ask<Answer>(question: Question, signal?: AbortSignal): Promise<Answer> {
      const query = new URLSearchParams(queryString(question.parameters));
      if (question.route !== "/traces" || !query.size) return source.ask(question, signal);
      return search(source, query) as Promise<Answer>;
    },
  };
}
