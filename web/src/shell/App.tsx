import "./shell.css";

import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";

import { takeTokenFromAddress } from "../api/server";
import { SourceContext, type Source } from "../api/source";
import { Notice } from "../parts/Notice";
import { useAddress, type ViewProps } from "./address";
import { FileBar, useDroppedFile } from "./droppedFile";
import { Header } from "./Header";
import { findView, type View } from "./views";

function Guarded({ view, parameters }: ViewProps & { view: View }): JSX.Element {
  const [error] = useErrorBoundary(console.error) as [unknown, unknown];
  if (error instanceof Error)
    return <Notice tone="error">This view failed, which is a bug: {error.message}</Notice>;
  return <view.component parameters={parameters} />;
}

export function App({ home }: { home: Source }): JSX.Element {
  const file = useDroppedFile(home);
  const source = file.source ?? home;
  const address = useAddress();
  const view = findView(address.view, source.command);
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    if (takeTokenFromAddress()) location.reload();
  }, [address]);
  useEffect(() => {
    document.title = `${view.title} · ${source.subject} · Pythia`;
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement))
      main.current?.focus({ preventScroll: true });
  }, [view, source]);

  return (
    <SourceContext.Provider value={source}>
      <Header current={view} onFile={home.kind === "server" ? file.open : undefined} />
      <main ref={main} tabIndex={-1}>
        <FileBar file={file} />
        <Guarded key={`${view.name} ${file.opened}`} view={view} parameters={address.parameters} />
      </main>
    </SourceContext.Provider>
  );
}
