import type { JSX } from "preact";

import type { Evidence } from "../../api/evidence";
import { Card } from "../../parts/Card";
import { moment } from "../../parts/units";
import type { Range } from "./range";
import { sampleHint, Scatter } from "./Scatter";

export function TimeCard({ evidence, range }: { evidence: Evidence; range?: Range }): JSX.Element {
  const { series, sample } = evidence;
  const startMs = Date.parse(evidence.start ?? "");
  const medianAt = (request: number) => {
    const period = Math.floor((sample.starts_us[request] ?? 0) / series.step_us);
    return series.p50_us[Math.min(period, series.p50_us.length - 1)] ?? null;
  };
  return (
    <Card title="Latency over time" hint={`From ${moment(startMs)}.${sampleHint(evidence)}`}>
      <Scatter
        evidence={evidence}
        range={range}
        label="Each request's latency at its start"
        x={{ unit: "time" }}
        xs={sample.starts_us.map((us) => startMs + us / 1000)}
        trend={{
          label: "The median at the time",
          reach: (3 * series.step_us) / 1000,
          at: medianAt,
        }}
      />
    </Card>
  );
}
