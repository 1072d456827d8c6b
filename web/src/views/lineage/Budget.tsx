import type { JSX } from "preact";

import { Card } from "../../parts/Card";
import { Facts } from "../../parts/Facts";
import { count, duration, figure } from "../../parts/units";
import type { Loop } from "./loop";

function finePercent(share: number): string {
  if (share > 0 && share < 1e-5) return "under 0.001%";
  return `${figure(Number((share * 100).toPrecision(2)))}%`;
}

function byteRate(bytes: number): string {
  if (bytes >= 1e6) return `${figure(bytes / 1e6)} MB/s`;
  return bytes >= 1e3 ? `${figure(bytes / 1e3)} KB/s` : `${figure(bytes)} B/s`;
}

interface GaugeProps {
  name: string;
  used: number;
  limit: number | null;
  format: (value: number) => string;
}

function Gauge({ name, used, limit, format }: GaugeProps): JSX.Element {
  if (limit === null)
    return (
      <>
        {format(used)} <span class="muted">with no limit</span>
      </>
    );
  const part = Math.min(used / limit || 0, 1);
  return (
    <span class={used > limit ? "share slow" : "share"}>
      <span
        class="track"
        role="meter"
        aria-label={name}
        aria-valuenow={part}
        aria-valuemin={0}
        aria-valuemax={1}
      >
        <span style={{ width: `${part * 100}%` }} />
      </span>
      <span>
        {format(used)}{" "}
        <span class="muted">
          {used > limit ? "over the" : "of"} {format(limit)} allowed
        </span>
      </span>
    </span>
  );
}

export function Budget({ loop }: { loop: Loop }): JSX.Element {
  const { budget } = loop;
  const facts = {
    "CPU spent on recording": (
      <Gauge name="CPU budget" used={loop.overhead} limit={budget.overhead} format={finePercent} />
    ),
    Records: (
      <Gauge
        name="Data budget"
        used={loop.bytes_per_s}
        limit={budget.bytes_per_s}
        format={byteRate}
      />
    ),
    "Most points on at once": count(loop.peak_enabled),
    "Requests recorded in full": count(loop.surveyed_requests),
    "Records lost": count(loop.dropped),
    "Longest pause": loop.longest_pause_us > 0 && duration(loop.longest_pause_us),
  };
  const hint = loop.passes
    ? "What the search would have cost a live system, at a typical price for each record."
    : "Estimated from the count of records and their measured price, since the start.";
  return (
    <Card title="Budget" hint={hint}>
      <Facts facts={facts} />
    </Card>
  );
}
