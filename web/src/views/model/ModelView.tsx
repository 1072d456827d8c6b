import "./model.css";

import type { JSX } from "preact";

import { timeOnPath, type Model } from "../../api/model";
import { NOT_FOUND, useSource } from "../../api/source";
import { useAnswer } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { Notice, Warnings } from "../../parts/Notice";
import { TypeChoice, useRequestTypes, type RequestTypes } from "../../parts/RequestTypes";
import { groupFlag } from "../../parts/shellWord";
import { counted, duration, percent } from "../../parts/units";
import { linkTo, type ViewProps } from "../../shell/address";
import { CausalGraph } from "./CausalGraph";
import { SegmentTable } from "./SegmentTable";
import { WhatIf } from "./WhatIf";

function Headline({ model }: { model: Model }): JSX.Element {
  const [first] = model.slack;
  const mean = model.latency.mean_us;
  return (
    <div>
      <h1>
        {first && mean > 0
          ? `${percent(timeOnPath(first) / mean)} of the critical path is in ${first.segment}`
          : "These requests take no time"}
      </h1>
      <p class="muted">
        Learned from {counted(model.requests, "request")}, which take {duration(mean)} on average.
      </p>
    </div>
  );
}

function Learned({
  model,
  group,
  parameters,
}: ViewProps & { model: Model; group: string }): JSX.Element {
  const asked = parameters.get("segment");
  const isKnown = model.slack.some(({ segment }) => segment === asked);
  const chosen = (isKnown ? asked : model.slack[0]?.segment) ?? "";
  return (
    <>
      <Headline model={model} />
      <Warnings warnings={model.warnings} />
      <WhatIf model={model} group={group} segment={chosen} parameters={parameters} />
      <CausalGraph model={model} chosen={chosen} shown={Number(parameters.get("shown"))} />
      <SegmentTable model={model} chosen={chosen} />
    </>
  );
}

function NotHeld({ group }: { group: string }): JSX.Element {
  if (!group)
    return <Notice>This report has no model: it has no timed requests to learn from.</Notice>;
  return (
    <Notice>
      This report has models of its largest request types only. For this one, run{" "}
      <code>pythia model INPUT{groupFlag(group)} --html FILE</code>.
    </Notice>
  );
}

/** Empty for all. Types mixed make a tangle, so the largest is shown unless all were asked for. */
function typeToShow(
  parameters: URLSearchParams,
  { groups }: RequestTypes,
  command?: string,
): string {
  const asked = parameters.get("group");
  const [largest, second] = groups;
  if (!second) return asked && asked !== largest?.name ? asked : "";
  if (asked) return asked;
  return parameters.has("all") || command === "model" ? "" : (largest?.name ?? "");
}

function Modelled({ types, parameters }: ViewProps & { types: RequestTypes }): JSX.Element {
  const { kind, command } = useSource();
  const group = typeToShow(parameters, types, command);
  const outcome = useAnswer<Model>({ route: "/model", parameters: { group } });
  const choose = (name: string) => {
    location.hash = linkTo("model", name ? { group: name } : { all: "true" });
  };
  return (
    <>
      {(types.groups.length > 1 || group) && (
        <TypeChoice types={types} chosen={group} choose={choose} />
      )}
      {kind === "report" && outcome.refusal?.status === NOT_FOUND ? (
        <NotHeld group={group} />
      ) : (
        <Answered outcome={outcome}>
          {(model) => <Learned model={model} group={group} parameters={parameters} />}
        </Answered>
      )}
    </>
  );
}

export function ModelView({ parameters }: ViewProps): JSX.Element {
  const isServer = useSource().kind === "server";
  return (
    <div class="stack model">
      <Answered outcome={useRequestTypes()}>
        {(types) =>
          isServer && !types.groups.length ? (
            <Notice>
              A model is learned from requests, and none have come yet.{" "}
              <a href={linkTo("findings")}>See how to send some.</a>
            </Notice>
          ) : (
            <Modelled types={types} parameters={parameters} />
          )
        }
      </Answered>
    </div>
  );
}
