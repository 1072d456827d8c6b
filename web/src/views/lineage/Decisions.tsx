import type { ComponentChildren, JSX } from "preact";

import type { Finding } from "../../api/report";
import { Card } from "../../parts/Card";
import { Notice } from "../../parts/Notice";
import { linkTo } from "../../shell/address";
import { acceptedPlace, configLines } from "./acceptance";
import { pointKey, type Choice, type LivePoint } from "./loop";
import type { Steering } from "./useSteering";

interface DecisionProps {
  tag: string;
  isSlow?: boolean;
  children: ComponentChildren;
  action?: { text: string; about: string; run: () => void };
}

function Decision({ tag, isSlow, children, action }: DecisionProps): JSX.Element {
  return (
    <li>
      <span class={isSlow ? "tag slow" : "tag"}>{tag}</span>
      <span class="name">{children}</span>
      {action && (
        <button aria-label={`${action.text}: ${action.about}`} onClick={action.run}>
          {action.text}
        </button>
      )}
    </li>
  );
}

const fullName = ({ service, name }: LivePoint) => `${service}:${name}`;

function OpenFinding({ finding, steering }: { finding: Finding; steering: Steering }): JSX.Element {
  const { controls, accepted } = steering;
  const place = acceptedPlace(finding);
  const text = finding.kind === "variance" ? "Accept its variance" : "Accept it";
  const action =
    controls && !accepted.includes(place)
      ? { text, about: place, run: () => controls.accept(place) }
      : undefined;
  return (
    <Decision tag={finding.ended ? "over" : "finding"} isSlow={!finding.ended} action={action}>
      <a href={linkTo("group", { name: finding.group ?? undefined, finding: finding.id })}>
        {finding.summary}
      </a>
    </Decision>
  );
}

interface DecisionsProps {
  findings: Finding[];
  steering: Steering;
}

/** The findings that could be accepted, and all that has been decided so far. */
export function Decisions({ findings, steering }: DecisionsProps): JSX.Element {
  const { controls, accepted, obstacle, failure } = steering;
  const chosen = [...steering.points.values()].filter((point) => point.choice !== "auto");
  const named = (choice: Choice) => chosen.filter((p) => p.choice === choice).map(fullName);
  const lines = configLines(accepted, named("on"), named("off"));
  const hint =
    controls &&
    "Accepted time, with all that it calls, counts at its mean. A pinned point stays on, and a " +
      "banned one off.";
  return (
    <Card title="Findings and decisions" hint={obstacle ?? hint}>
      {failure && <Notice tone="error">{failure}</Notice>}
      <ul class="decisions">
        {findings.map((finding) => (
          <OpenFinding key={finding.id} finding={finding} steering={steering} />
        ))}
        {!findings.length && <li class="muted">There is no finding.</li>}
        {accepted.map((place) => (
          <Decision
            key={place}
            tag="accepted"
            action={controls && { text: "Undo", about: place, run: () => controls.unaccept(place) }}
          >
            {place}
          </Decision>
        ))}
        {chosen.map((point) => (
          <Decision
            key={pointKey(point)}
            tag={point.choice === "on" ? "pinned" : "banned"}
            action={
              controls && {
                text: "Release",
                about: fullName(point),
                run: () => controls.choose(point, "auto"),
              }
            }
          >
            {fullName(point)}
          </Decision>
        ))}
      </ul>
      {lines && (
        <>
          <p class="muted">
            To make these permanent, add them to the file that you give as <code>--config</code>:
          </p>
          <pre aria-label="Lines for the configuration">{lines}</pre>
        </>
      )}
    </Card>
  );
}
