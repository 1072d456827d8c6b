/** A file that is dropped on the page takes the server's place, until it is closed. */
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import { openFile, type FileSource } from "../api/file";
import type { Source } from "../api/source";
import { Notice } from "../parts/Notice";
import { linkTo } from "./address";

interface Progress {
  source?: FileSource;
  awaited?: string;
  failure?: string;
  /** Counts the changes of source. */
  opened: number;
}

interface DroppedFile extends Progress {
  open: (file: File) => void;
  close: () => void;
}

const NEEDS_SERVER =
  "a report cannot analyse by itself. Drop it on the page of pythia serve, " +
  "or use pythia analyze --html on it";

export function useDroppedFile(home: Source): DroppedFile {
  const [progress, setProgress] = useState<Progress>({ opened: 0 });
  const latest = useRef<File | undefined>(undefined);
  const show = (source?: FileSource): void => {
    location.hash = linkTo("findings");
    setProgress((last) => ({ source, opened: last.opened + 1 }));
  };

  async function open(file: File): Promise<void> {
    latest.current = file;
    setProgress(({ source, opened }) => ({ source, opened, awaited: file.name }));
    try {
      if (home.kind !== "server") throw new Error(NEEDS_SERVER);
      const source = await openFile(file);
      if (latest.current === file) show(source);
    } catch (error) {
      const reason = (error as Error).message.replace(/^standard input:? ?/, "");
      const failure = `${file.name}: ${reason}`;
      if (latest.current === file)
        setProgress(({ source, opened }) => ({ source, opened, failure }));
    }
  }
  return { ...progress, open: (file) => void open(file), close: () => show() };
}

/** Whether a file is being dragged over the page. */
function useDropping(onFiles: (files: File[]) => void): boolean {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const follow = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      if (event.type === "drop") onFiles([...event.dataTransfer.files]);
    };
    const unmounted = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, follow, { signal: unmounted.signal });
    return () => unmounted.abort();
  }, [onFiles]);
  return isOver;
}

function save({ report, subject }: FileSource): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(report);
  link.download = `${subject}.html`;
  link.click();
  URL.revokeObjectURL(link.href);
}

export function FileBar({ file }: { file: DroppedFile }): JSX.Element {
  const [unread, setUnread] = useState(0);
  const isOver = useDropping(([first, ...others]) => {
    setUnread(others.length);
    if (first) file.open(first);
  });
  const { source, awaited, failure } = file;
  if (isOver) return <div class="drop-target">Drop a file of traces to analyse it</div>;
  if (!source && !awaited && !failure) return <></>;
  return (
    <div class="file-bar stack">
      {failure && <Notice tone="error">{failure}</Notice>}
      {awaited && <Notice>Analysing {awaited}…</Notice>}
      {unread > 0 && <Notice tone="error">Only the first of the dropped files is read.</Notice>}
      {source && (
        <Notice>
          <div class="row">
            <span>
              You are looking at <strong>{source.subject}</strong>. The server has not kept it.
            </span>
            <button onClick={() => save(source)}>Save as a report</button>
            <button onClick={file.close}>Back to the server</button>
          </div>
        </Notice>
      )}
    </div>
  );
}
