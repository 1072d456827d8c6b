import type { JSX } from "preact";

import type { Evidence, Step } from "../../api/evidence";
import { Card } from "../../parts/Card";
import { Share } from "../../parts/Share";
import { counted, duration, figure, placeName } from "../../parts/units";
import { sum } from "./range";

const HINT =
  "Where a request's time goes, in order. A share is negative where slow requests are quicker.";

/** Without a step, all places that have none. */
export function StepName({ step }: { step?: Step }): JSX.Element {
  if (!step) return <span class="muted">All other places</span>;
  const details = [
    step.after && `after ${step.after}`,
    step.before && `before ${step.before}`,
    Math.abs(step.calls - 1) > 0.05 && `${figure(Number(step.calls.toPrecision(2)))}\u00a0calls`,
  ];
  return (
    <>
      {placeName(step)} <span class="muted">{details.filter(Boolean).join(", ")}</span>{" "}
      {step.is_finding && <span class="tag slow">the finding</span>}
    </>
  );
}

function caveats({ examined: { unrecorded, outliers, folded } }: Evidence): string[] {
  return [
    unrecorded &&
      `Left out: ${counted(unrecorded, "request")} for which the finding's point was off, so a share may differ from the finding's.`,
    outliers && `Set aside, as in the finding: ${counted(outliers, "lone outlier")}.`,
    folded && "A call that only some requests recorded counts as its caller's time.",
  ].filter((caveat) => typeof caveat === "string");
}

export function PathCard({ evidence }: { evidence: Evidence }): JSX.Element {
  const { path, examined } = evidence;
  const others = {
    step: undefined,
    mean_us: Math.max(examined.mean_us - sum(path.map((step) => step.mean_us)), 0),
    variance_share: examined.cov && 1 - sum(path.map((step) => step.variance_share)),
  };
  const hasOthers = others.mean_us > examined.mean_us / 1000 || others.variance_share > 0.001;
  const rows = [...path.map((step) => ({ ...step, step })), ...(hasOthers ? [others] : [])];
  const part = (us: number) => `${(100 * us) / examined.mean_us}%`;
  const startOf = (index: number) => sum(rows.slice(0, index).map((row) => row.mean_us));
  return (
    <Card title="Critical path" hint={HINT}>
      <table class="path-table">
        <thead>
          <tr>
            <th>Place</th>
            <th class="number">Mean</th>
            <th>Of the mean request, {duration(examined.mean_us)}</th>
            <th>Share of the variance</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ step, mean_us, variance_share }, index) => (
            <tr key={index} class={step?.is_finding ? "blamed" : step ? "" : "others"}>
              <td>
                <StepName step={step} />
              </td>
              <td class="number">{duration(mean_us)}</td>
              <td class="stretch">
                <span style={{ marginLeft: part(startOf(index)), width: part(mean_us) }} />
              </td>
              <td>
                <Share share={variance_share} isSlow={step?.is_finding} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {caveats(evidence).length > 0 && <p class="legend">{caveats(evidence).join(" ")}</p>}
    </Card>
  );
}
