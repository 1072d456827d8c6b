import type { ComponentChildren, JSX } from "preact";

import { counted } from "./units";

interface NoticeProps {
  tone?: "error";
  children: ComponentChildren;
}

export function Notice({ tone, children }: NoticeProps): JSX.Element {
  return (
    <div class={`notice ${tone ?? ""}`} role={tone ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Warnings({ warnings, open }: { warnings: string[]; open?: boolean }): JSX.Element {
  if (!warnings.length) return <></>;
  return (
    <details class="notice" open={open}>
      <summary>{counted(warnings.length, "warning")}</summary>
      <ul>
        {warnings.map((warning) => (
          <li key={warning}>{warning}</li>
        ))}
      </ul>
    </details>
  );
}
