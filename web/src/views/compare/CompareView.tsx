import "./compare.css";

import type { JSX } from "preact";

import type { ComparisonReport } from "../../api/comparison";
import { useSource } from "../../api/source";
import { useAnswer } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { Notice, Warnings } from "../../parts/Notice";
import { groupFlag, shellWord } from "../../parts/shellWord";
import type { ViewProps } from "../../shell/address";
import { Clusters } from "./Clusters";
import { Differences, Mix, OffPath, Structure } from "./Differences";
import { FlameGraph } from "./FlameGraph";
import { Flows } from "./Flows";
import { Patterns } from "./Patterns";
import { Regressions } from "./Regressions";
import { Headline, Sides } from "./Sides";
import { SidesForm, sidesOf, type SidesChoice } from "./SidesForm";
import { WithTraceLinks } from "./TraceLink";

function Compared({ report, zoom }: { report: ComparisonReport; zoom: string }): JSX.Element {
  const { comparison } = report;
  const hasBothSides = comparison.before.count > 0 && comparison.after.count > 0;
  return (
    <>
      <Headline report={report} />
      <Warnings warnings={report.warnings} open={!hasBothSides} />
      {hasBothSides && (
        <>
          <Regressions report={report} />
          <FlameGraph comparison={comparison} zoom={zoom} />
          <div class="columns">
            <Differences comparison={comparison} />
            <Sides comparison={comparison} />
          </div>
          <Structure comparison={comparison} />
          <OffPath comparison={comparison} />
          <Patterns comparison={comparison} />
          <Mix comparison={comparison} />
        </>
      )}
      <Clusters clusters={comparison.clusters} />
    </>
  );
}

function NotHeld({ sides, group }: { sides: SidesChoice; group: string }): JSX.Element {
  const flag =
    sides.way === "auto_split" ? "--auto-split" : `--${sides.way} ${shellWord(sides.value)}`;
  return (
    <Notice>
      A report holds one comparison, which is below. For the one that you asked for, run{" "}
      <code>pythia compare INPUT {flag + groupFlag(group)} --html FILE</code>.
    </Notice>
  );
}

export function CompareView({ parameters }: ViewProps): JSX.Element {
  const { kind, command } = useSource();
  const sides = sidesOf(parameters);
  const group = parameters.get("group") ?? "";
  const canAsk = kind !== "report";
  const held = command === "compare" ? {} : { auto_split: "true" };
  const outcome = useAnswer<ComparisonReport>({
    route: "/compare",
    parameters: canAsk ? { group, [sides.way]: sides.value } : held,
  });
  return (
    <WithTraceLinks>
      <div class="stack compare">
        {canAsk && <SidesForm sides={sides} group={group} askAgain={outcome.askAgain} />}
        {!canAsk && (group || sides.way !== "auto_split") && (
          <NotHeld sides={sides} group={group} />
        )}
        <Answered outcome={outcome}>
          {(report) => <Compared report={report} zoom={parameters.get("zoom") ?? ""} />}
        </Answered>
        {outcome.value && <Flows group={canAsk ? group : ""} />}
      </div>
    </WithTraceLinks>
  );
}
