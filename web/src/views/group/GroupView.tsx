import "./group.css";

import type { JSX } from "preact";

import type { Finding, Report } from "../../api/report";
import { useAnswer } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { Notice } from "../../parts/Notice";
import { linkTo, type ViewProps } from "../../shell/address";
import { evidenceLink } from "../findings/FindingCard";
import { useHistory } from "../findings/History";
import { Charts } from "./Charts";
import { FindingDetails } from "./FindingDetails";

const REFRESH_MS = 2000;

function Siblings({ findings }: { findings: Finding[] }): JSX.Element {
  const lines = findings.map((finding) => (
    <p key={finding.id} class="muted">
      Also in this group: <a href={evidenceLink(finding)}>{finding.summary}</a>
    </p>
  ));
  return <>{lines}</>;
}

interface GroupProps extends ViewProps {
  current: Finding[];
  /** Undefined while it is awaited. */
  history?: Finding[];
}

/** Without a finding in the address, a group is shown with its first. */
function Group({ parameters, current, history }: GroupProps): JSX.Element {
  const id = parameters.get("finding");
  const name = parameters.get("name");
  const isOf = (group: string | null) => (each: Finding) =>
    group !== null && each.group === group && each.kind !== "regression";
  const asked = [...current, ...(history ?? [])].find((each) => each.id === id);
  if (id && !asked && !history) return <></>;

  const finding = asked ?? current.find(isOf(name));
  const group = finding?.group ?? name;
  const siblings = current.filter(isOf(group)).filter((each) => each !== finding);
  return (
    <>
      <h1>
        <a href={linkTo("findings")}>Findings</a> <span class="muted">/</span>{" "}
        {group ?? finding?.service ?? "Evidence"}
      </h1>
      {id && !asked && <Notice>There is no finding {id} here.</Notice>}
      {finding && <FindingDetails finding={finding} />}
      <Siblings findings={siblings} />
      {group !== null && <Charts group={group} finding={finding} parameters={parameters} />}
      {group === null && finding && (
        <Notice>It is of no known request, so there are no charts.</Notice>
      )}
      {group === null && !id && <Notice>Choose a finding or a request type.</Notice>}
    </>
  );
}

export function GroupView({ parameters }: ViewProps): JSX.Element {
  const outcome = useAnswer<Report>({ route: "/report" }, REFRESH_MS);
  const history = useHistory();
  return (
    <div class="stack group-view">
      <Answered outcome={outcome}>
        {(report) => <Group parameters={parameters} current={report.findings} history={history} />}
      </Answered>
    </div>
  );
}
