/** A file of the user's. The server makes a report of it and keeps nothing, so a question that the
 * report cannot answer takes the file there again. */
import { decodeDossier, dossierSource } from "./dossier";
import { call, serverSource } from "./server";
import { Refusal, type Question, type Source } from "./source";

const UPLOAD_MAX_BYTES = 32 * 1024 * 1024;
const GZIP_MAGIC = 0x1f8b;
const ZSTD_MAGIC = 0x28b5;
const FORWARDED = ["/anomalies", "/compare", "/model", "/query"];

export interface FileSource extends Source {
  /** What `--html` writes of it. */
  readonly report: Blob;
}

async function compressed(file: File): Promise<Blob> {
  if (file.size < UPLOAD_MAX_BYTES / 4) return file;
  const magic = new DataView(await file.slice(0, 2).arrayBuffer()).getUint16(0);
  if (magic === GZIP_MAGIC || magic === ZSTD_MAGIC) return file;
  return new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob();
}

export async function openFile(file: File): Promise<FileSource> {
  const body = await compressed(file);
  if (body.size > UPLOAD_MAX_BYTES)
    throw new Refusal(0, "it is over 32 MiB when compressed; use pythia analyze --html on it");
  const report = await (await call({ route: "/file/analyze?html", body })).blob();
  const encoded = />([\w+/=]+)<[^>]*>\s*$/.exec(await report.text())?.[1] ?? "";
  const known = dossierSource(await decodeDossier(encoded));

  return {
    kind: "file",
    subject: file.name,
    report,
    ask: <Answer>(question: Question, signal?: AbortSignal) =>
      known.ask<Answer>(question).catch((refusal: unknown) => {
        if (!FORWARDED.includes(question.route)) throw refusal;
        const text = typeof question.body === "string" ? question.body : undefined;
        const parameters = { ...question.parameters, text };
        const route = `/file${question.route}`;
        return serverSource.ask<Answer>({ route, parameters, body }, signal);
      }),
  };
}
