import type { JSX } from "preact";

import type { Evidence, Example } from "../../api/evidence";
import { useCanOpen } from "../../api/useCanOpen";
import { Card } from "../../parts/Card";
import { Share } from "../../parts/Share";
import { duration, durationChange } from "../../parts/units";
import { linkTo } from "../../shell/address";
import { differencesOf, excess, gapOf, type Gap } from "./contrast";
import { StepName } from "./PathCard";
import { boundsOf, holds, rangeName, type Range } from "./range";
import { TraceLinks } from "./TraceLinks";

const EXAMPLES_SHOWN = 3;

interface RangeProps {
  evidence: Evidence;
  range: Range;
}

function GapTable({ gap }: { gap: Gap }): JSX.Element {
  const times = (sides: Gap["parts"][number]) => (
    <>
      <td class="number">{duration(sides.inside)}</td>
      <td class="number">{duration(sides.rest)}</td>
      <td class="number">{durationChange(excess(sides))}</td>
    </>
  );
  return (
    <table aria-label="Places that hold the gap">
      <thead>
        <tr>
          <th>Mean time in</th>
          <th class="number">Selected</th>
          <th class="number">The rest</th>
          <th class="number">Gap</th>
          <th>Share of the gap</th>
        </tr>
      </thead>
      <tbody>
        {gap.parts.map((part, index) => (
          <tr key={index}>
            <td>
              <StepName step={part.step} />
            </td>
            {times(part)}
            <td>
              <Share share={excess(part) / (excess(gap) || 1)} isSlow={excess(part) > 0} />
            </td>
          </tr>
        ))}
        <tr class="whole">
          <td>The whole request</td>
          {times(gap)}
          <td />
        </tr>
      </tbody>
    </table>
  );
}

function Differences({ evidence, range }: RangeProps): JSX.Element {
  const differences = differencesOf(evidence, range);
  if (!differences.length) return <p class="muted">No variable differs by more than chance.</p>;
  return (
    <table aria-label="Variables that differ">
      <thead>
        <tr>
          <th>Variable</th>
          <th>
            <abbr title="Of a number: the median, and the middle 80%">Selected</abbr>
          </th>
          <th>The rest</th>
        </tr>
      </thead>
      <tbody>
        {differences.map(({ variable, inside, rest }) => (
          <tr key={variable.name}>
            <td>{variable.name}</td>
            <td>{inside}</td>
            <td>{rest}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** From the slowest to the fastest, evenly. */
function spread(examples: Example[]): Example[] {
  const sorted = examples.toSorted((a, b) => b.duration_us - a.duration_us);
  const step = Math.ceil(sorted.length / EXAMPLES_SHOWN);
  return sorted.filter((_, index) => index % step === 0);
}

function Onward({ evidence, range, finding }: RangeProps & { finding?: string }): JSX.Element {
  const { histogram } = evidence;
  const group = evidence.type ?? undefined;
  const { from, to } = boundsOf(histogram, range);
  const canOpen = useCanOpen();
  const examples = histogram.examples.filter(
    ({ bin, trace_id: id }) => holds(range, bin) && canOpen(id),
  );
  const typed = (us?: number) => us && `${Number((us / 1000).toPrecision(5))}ms`;
  const split = from ? `duration>${typed(from) ?? ""}` : `duration<${typed(to) ?? ""}`;
  return (
    <div class="row">
      <TraceLinks examples={spread(examples)} finding={finding} />
      <a href={linkTo("traces", { group, min_duration: typed(from), max_duration: typed(to) })}>
        Search this range
      </a>
      {(from ?? to) && (
        <a href={linkTo("compare", { group, split })}>
          Compare in full, split at {duration(from ?? to ?? 0)}
        </a>
      )}
    </div>
  );
}

export function RangeCard(props: RangeProps & { finding?: string }): JSX.Element {
  const { evidence, range } = props;
  const gap = gapOf(evidence, range);
  const hint = `Requests ${rangeName(evidence.histogram, range)}.`;
  return (
    <Card title="The selection against the rest" hint={hint}>
      {gap ? (
        <div class="contrast">
          <GapTable gap={gap} />
          <Differences evidence={evidence} range={range} />
        </div>
      ) : (
        <p>One side has no requests to compare. Select another range.</p>
      )}
      <Onward {...props} />
    </Card>
  );
}
