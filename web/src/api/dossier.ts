/** Answers that were worked out beforehand; src/dossier/dossier.h has the format. */
import { NOT_FOUND, queryString, Refusal, type Question, type Source } from "./source";

export interface Dossier {
  command: string;
  subject: string;
  answers: { route: string; parameters: Record<string, string>; answer: unknown }[];
}

export function dossierSource(dossier: Dossier): Source {
  const keyOf = (question: Question) => question.route + queryString(question.parameters);
  const answers = new Map(dossier.answers.map((entry) => [keyOf(entry), entry.answer]));
  return {
    kind: "report",
    subject: dossier.subject,
    command: dossier.command,
    ask<Answer>(question: Question): Promise<Answer> {
      const answer = question.body === undefined ? answers.get(keyOf(question)) : undefined;
      return answer === undefined
        ? Promise.reject(new Refusal(NOT_FOUND, "This report does not hold that."))
        : Promise.resolve(answer as Answer);
    },
  };
}

export async function decodeDossier(encoded: string): Promise<Dossier> {
  const binary = atob(encoded);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(text).json()) as Dossier;
}

export async function embeddedSource(): Promise<Source | undefined> {
  const encoded = document.getElementById("dossier")?.textContent;
  return encoded ? dossierSource(await decodeDossier(encoded)) : undefined;
}
