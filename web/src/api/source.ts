/** Where the page gets its answers: from a server, or from a dossier of those that it would give. */
import { createContext } from "preact";
import { useContext } from "preact/hooks";

/** An empty or undefined parameter is left out, and a list is repeated. */
export type Parameters = Record<string, string | number | string[] | undefined>;

export interface Question {
  /** Under /api/v1, as in docs/openapi.yaml. */
  route: string;
  parameters?: Parameters;
  method?: "GET" | "POST" | "PUT" | "DELETE";
  body?: string | Blob;
}

export interface Source {
  /** A report is all by itself. A file was dropped on a server's page. */
  readonly kind: "server" | "report" | "file";
  /** What it is of, such as the names of files. */
  readonly subject: string;
  /** The command that made a report, and so the view that it opens with. */
  readonly command?: string;
  ask<Answer>(question: Question, signal?: AbortSignal): Promise<Answer>;
}

/** An answer other than the one hoped for. `status` is HTTP's, or 0 if nobody answered. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const BAD_REQUEST = 400;
export const UNAUTHORIZED = 401;
export const NOT_FOUND = 404;

/** In one order, so that equal questions read the same. */
export function queryString(parameters: Parameters = {}): string {
  const query = new URLSearchParams();
  for (const [name, given] of Object.entries(parameters)) {
    for (const value of [given].flat()) {
      if (value !== undefined && value !== "") query.append(name, String(value));
    }
  }
  query.sort();
  return query.size ? `?${query.toString()}` : "";
}

export const SourceContext = createContext<Source | undefined>(undefined);

export function useSource(): Source {
  const source = useContext(SourceContext);
  if (!source) throw new Error("there is no source");
  return source;
}
