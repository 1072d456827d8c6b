import "./findings.css";

import type { JSX } from "preact";

import type { Report } from "../../api/report";
import { useSource } from "../../api/source";
import { useAnswer } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { FirstRows } from "../../parts/FirstRows";
import { Warnings } from "../../parts/Notice";
import { counted } from "../../parts/units";
import { FindingCard } from "./FindingCard";
import { GroupTable } from "./GroupTable";
import { History } from "./History";
import { Welcome } from "./Welcome";

const REFRESH_MS = 1000;
const FINDINGS_AT_FIRST = 10;

function headline({ verdict, findings }: Report): string {
  if (verdict === "found") return counted(findings.length, "finding");
  return verdict === "healthy" ? "Nothing stands out" : "Too little evidence to tell";
}

function Findings({ report }: { report: Report }): JSX.Element {
  const isLive = useSource().kind === "server";
  if (isLive && !report.traces && !report.findings.length)
    return (
      <>
        <Welcome />
        {/* One of them only says that the report is empty. */}
        {report.warnings.length > 1 && <Warnings warnings={report.warnings} />}
      </>
    );
  return (
    <>
      <div class="verdict">
        <h1 aria-live="polite">{headline(report)}</h1>
        <span class="muted">
          in {counted(report.traces, "trace")} with {counted(report.spans, "span")}
        </span>
        {isLive && <span class="tag">live</span>}
        {report.hidden && (
          <span class="tag">
            {report.hidden.all_values
              ? "values hidden"
              : `hidden: ${report.hidden.names.join(", ")}`}
          </span>
        )}
      </div>
      <FirstRows rows={report.findings} first={FINDINGS_AT_FIRST}>
        {(shown) =>
          shown.map((finding, index) => (
            <FindingCard key={finding.id} finding={finding} rank={index + 1} />
          ))
        }
      </FirstRows>
      <History shown={report.findings} />
      <Warnings warnings={report.warnings} open={report.verdict === "inconclusive"} />
      {report.groups.length > 0 && <GroupTable groups={report.groups} />}
    </>
  );
}

export function FindingsView(): JSX.Element {
  const outcome = useAnswer<Report>({ route: "/report" }, REFRESH_MS);
  return (
    <div class="stack">
      <Answered outcome={outcome}>{(report) => <Findings report={report} />}</Answered>
    </div>
  );
}
