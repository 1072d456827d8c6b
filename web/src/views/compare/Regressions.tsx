import type { JSX } from "preact";

import type { ComparisonReport } from "../../api/comparison";
import { useSource } from "../../api/source";
import { Card } from "../../parts/Card";
import { FirstRows } from "../../parts/FirstRows";
import { Notice } from "../../parts/Notice";
import { Share } from "../../parts/Share";
import { percent } from "../../parts/units";
import { TraceLink } from "./TraceLink";

const FIRST_FINDINGS = 3;

export function Regressions({ report }: { report: ComparisonReport }): JSX.Element {
  const { findings, verdict, comparison } = report;
  // A trace's view looks a finding up in /report, which on a server is not the comparison.
  const isReported = useSource().kind !== "server";
  return (
    <>
      {findings.length > 0 ? (
        <Card title="Why">
          <FirstRows rows={findings} first={FIRST_FINDINGS}>
            {(shown) => (
              <ol class="regressions">
                {shown.map(({ id, summary, share, examples }) => (
                  <li key={id}>
                    <p>{summary}</p>
                    <div class="row">
                      <Share share={share} isSlow />
                      <span class="muted">of the slowdown</span>
                      <TraceLink ids={examples} finding={isReported ? id : undefined}>
                        Example trace
                      </TraceLink>
                    </div>
                  </li>
                ))}
              </ol>
            )}
          </FirstRows>
        </Card>
      ) : (
        <Notice>
          {verdict === "healthy"
            ? "No regression: like for like, no requests are slower by enough to matter."
            : "There is too little evidence to name a cause."}
        </Notice>
      )}
      {comparison.fails_more && (
        <Notice tone="error">
          More requests fail: {percent(comparison.after.error_rate)} instead of{" "}
          {percent(comparison.before.error_rate)}.
        </Notice>
      )}
    </>
  );
}
