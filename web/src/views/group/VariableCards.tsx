import type { JSX } from "preact";

import type { Evidence, SampledVariable } from "../../api/evidence";
import type { Finding } from "../../api/report";
import { Card } from "../../parts/Card";
import { count } from "../../parts/units";
import { amendAddress } from "../../shell/address";
import { Distributions, type Distribution } from "./Distributions";
import { sum, type Range } from "./range";
import { sampleHint, Scatter } from "./Scatter";

const CATEGORIES_SHOWN = 8;

interface VariableProps {
  evidence: Evidence;
  variable: SampledVariable;
  range?: Range;
}

/** As the sample's weights estimate them, the slowest first. */
function categoriesOf({ sample, histogram }: Evidence, variable: SampledVariable): Distribution[] {
  const describe = (label: string, category: number) => {
    const weights = sample.weights.map((w, index) => (variable.values[index] === category ? w : 0));
    const total = (of: (index: number) => number) => sum(weights.map((w, index) => w * of(index)));
    const latency = (index: number) => sample.latencies_us[index] ?? 0;
    const count = sum(weights);
    const mean = total(latency) / count;
    const deviation = Math.sqrt(total((index) => (latency(index) - mean) ** 2) / count);
    const counts = histogram.counts.map(() => 0);
    sample.bins.forEach((bin, index) => (counts[bin] = (counts[bin] ?? 0) + (weights[index] ?? 0)));
    return { label, counts, count, mean_us: mean, cov: deviation / (mean || 1) };
  };
  const rows = variable.categories.map(describe).filter((row) => row.count > 0);
  return rows.sort((a, b) => b.mean_us - a.mean_us);
}

function Categories({ evidence, variable, range }: VariableProps): JSX.Element {
  const rows = categoriesOf(evidence, variable);
  const shown = rows.slice(0, CATEGORIES_SHOWN);
  const bounds = evidence.histogram.bounds_us;
  return (
    <>
      <Distributions heading={variable.name} rows={shown} bounds={bounds} range={range} />
      <p class="legend">
        {rows.length > shown.length && `The ${shown.length} slowest of ${count(rows.length)}. `}
        {sampleHint(evidence) && "Estimated from a sample."}
      </p>
    </>
  );
}

function Relation(props: VariableProps & { finding?: Finding }): JSX.Element {
  const { evidence, variable, range, finding } = props;
  const { name, operation, correlation, categories } = variable;
  const isNamed = finding?.variables.some((named) => named.name === name);
  const verdict = isNamed ? "" : " No finding rests on it.";
  const dots = categories.length ? "" : sampleHint(evidence);
  const chooser = evidence.variables.length > 1 && (
    <select
      aria-label="Variable"
      value={name}
      onChange={(event) => amendAddress({ variable: event.currentTarget.value })}
    >
      {evidence.variables.map((each) => (
        <option key={each.name} value={each.name}>
          {each.name} (r = {each.correlation.toFixed(2)})
        </option>
      ))}
    </select>
  );
  return (
    <Card title="Variable against latency" controls={chooser}>
      <p class="muted">
        <code>{name}</code> of {operation}: r = {correlation.toFixed(2)}.{verdict}
        {dots}
      </p>
      {categories.length ? (
        <Categories {...props} />
      ) : (
        <Scatter
          evidence={evidence}
          range={range}
          label={`Each request's latency against its ${name}`}
          x={{
            unit: variable.values.every((v) => Number.isInteger(v ?? 0)) ? "count" : "number",
            label: name,
          }}
          xs={variable.values}
          height={270}
        />
      )}
    </Card>
  );
}

function Split({ evidence, variable, range }: VariableProps): JSX.Element {
  const { histogram, examined } = evidence;
  const parts = variable.bins.map((bin) => ({ ...bin, label: bin.values }));
  const whole = {
    label: "All together",
    counts: histogram.counts.map((_, bin) => sum(parts.map((part) => part.counts[bin] ?? 0))),
    count: sum(parts.map((part) => part.count)),
    mean_us: examined.mean_us,
    cov: examined.cov,
    isWhole: true,
  };
  const hint = "A variable that explains the latency parts it into groups that each vary little.";
  return (
    <Card title="Before and after the split" hint={hint}>
      {parts.length ? (
        <Distributions
          heading={variable.name}
          rows={[whole, ...parts]}
          bounds={histogram.bounds_us}
          range={range}
        />
      ) : (
        <p>No split by {variable.name} makes these requests more alike.</p>
      )}
    </Card>
  );
}

interface VariableCardsProps {
  evidence: Evidence;
  finding?: Finding;
  range?: Range;
  chosen: string | null;
}

export function VariableCards({ chosen, ...props }: VariableCardsProps): JSX.Element {
  const { variables } = props.evidence;
  const named = (name?: string | null) => variables.find((each) => each.name === name);
  const variable = named(chosen) ?? named(props.finding?.variables[0]?.name) ?? variables[0];
  if (!variable)
    return (
      <Card title="Variables">
        <p class="muted">
          No attribute on the way to this place differs between requests. Record what its time may
          depend on, such as a size or a key, and it will show here.
        </p>
      </Card>
    );
  return (
    <div class="columns">
      <Relation {...props} variable={variable} />
      <Split {...props} variable={variable} />
    </div>
  );
}
