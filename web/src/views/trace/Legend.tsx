import type { JSX } from "preact";

const KEYS = {
  "↑ ↓": "select",
  "← →": "fold",
  "+ − z Esc": "zoom",
  "⇧ ← →": "pan",
  "/ n N": "find",
};

interface LegendProps {
  hasBlame: boolean;
  isGraph: boolean;
}

export function Legend({ hasBlame, isGraph }: LegendProps): JSX.Element {
  return (
    <div class="trace-legend muted">
      {hasBlame && <span class="sample at-fault">at fault</span>}
      <span class="sample critical">critical path</span>
      <span class="sample whole">{isGraph ? "has slack" : "other time"}</span>
      <span class="sample unawaited">detached</span>
      {isGraph ? <span class="sample join">join</span> : <span class="sample slack">slack</span>}
      {!isGraph && (
        <span class="keys">
          {Object.entries(KEYS).map(([keys, effect]) => (
            <span key={keys}>
              <kbd>{keys}</kbd> {effect}
            </span>
          ))}
        </span>
      )}
    </div>
  );
}
