/** The parts of the gap, and the other changes between the sides. */
import type { JSX } from "preact";

import type { Comparison, Difference, Times } from "../../api/comparison";
import { Card } from "../../parts/Card";
import { Change } from "../../parts/Change";
import { FirstRows } from "../../parts/FirstRows";
import { duration, percent, placeName } from "../../parts/units";

const FIRST_ROWS = 6;
/** Of the largest difference. Smaller ones go with the rest. */
const PART_MIN = 0.02;

interface Props {
  comparison: Comparison;
}

function Heading({ comparison, what, last }: Props & { what: string; last: string }): JSX.Element {
  return (
    <thead>
      <tr>
        <th>{what}</th>
        <th class="number side">{comparison.before.name}</th>
        <th class="number side">{comparison.after.name}</th>
        <th class="number">{last}</th>
      </tr>
    </thead>
  );
}

function TimesRow({
  name,
  note,
  times,
}: {
  name: string;
  note?: string;
  times: Times;
}): JSX.Element {
  return (
    <tr>
      <td>
        {name} <span class="muted">{note}</span>
      </td>
      <td class="number">{duration(times.before_us)}</td>
      <td class="number">{duration(times.after_us)}</td>
      <td class="number">
        <Change us={times.after_us - times.before_us} />
      </td>
    </tr>
  );
}

function OtherPart({ name, us }: { name: string; us: number }): JSX.Element {
  return (
    <tr>
      <td class="muted" colSpan={3}>
        {name}
      </td>
      <td class="number">
        <Change us={us} />
      </td>
    </tr>
  );
}

/** A caller is named if it takes one to tell the place from another that is shown. */
function callerNote(difference: Difference, shown: Difference[]): string {
  const twin = shown.find(
    (each) => each !== difference && placeName(each) === placeName(difference),
  );
  const { stack } = difference;
  const caller =
    twin && stack.findLast((name, index) => name !== twin.stack.at(index - stack.length));
  return caller ? `under ${caller}` : "";
}

export function Differences({ comparison }: Props): JSX.Element {
  const { differences, gap_us: gap, mix_us: mix } = comparison;
  const least = PART_MIN * Math.abs(differences[0]?.change_us ?? 0);
  const shown = differences.slice(0, FIRST_ROWS).filter((each) => Math.abs(each.change_us) > least);
  const rest = shown.reduce((left, each) => left - each.change_us, gap - mix);
  const perWhat =
    comparison.groups.length > 1 ? "request of the two sides' average mix" : "request";
  return (
    <Card
      title="Where the gap is"
      hint={`Own time on the critical path, per ${perWhat}. The changes sum to the gap.`}
    >
      <table>
        <Heading comparison={comparison} what="Place" last="Change" />
        <tbody>
          {shown.map((each, index) => (
            <TimesRow
              key={index}
              name={placeName(each)}
              note={callerNote(each, shown)}
              times={each}
            />
          ))}
          <OtherPart name="All other places" us={rest} />
          {comparison.groups.length > 1 && <OtherPart name="The mix of requests" us={mix} />}
        </tbody>
      </table>
    </Card>
  );
}

export function Structure({ comparison }: Props): JSX.Element {
  if (!comparison.structure.length) return <></>;
  return (
    <Card
      title="The calls differ"
      hint="With what each change adds to a request that passes the caller."
    >
      <FirstRows rows={comparison.structure} first={FIRST_ROWS}>
        {(shown) => (
          <table>
            <tbody>
              {shown.map(({ kind, summary, change_us }, index) => (
                <tr key={index}>
                  <td class="narrow">
                    <span class="tag">{kind}</span>
                  </td>
                  <td>{summary}</td>
                  <td class="number">
                    <Change us={change_us} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </FirstRows>
    </Card>
  );
}

export function OffPath({ comparison }: Props): JSX.Element {
  if (!comparison.off_path.length) return <></>;
  return (
    <Card
      title="Slower, but mostly off the critical path"
      hint="Per call. Few requests wait for these yet."
    >
      <FirstRows rows={comparison.off_path} first={FIRST_ROWS}>
        {(shown) => (
          <table>
            <Heading comparison={comparison} what="Place" last="Change" />
            <tbody>
              {shown.map((each, index) => (
                <TimesRow
                  key={index}
                  name={placeName(each)}
                  note={each.group ? `in ${each.group}` : ""}
                  times={each}
                />
              ))}
            </tbody>
          </table>
        )}
      </FirstRows>
    </Card>
  );
}

export function Mix({ comparison }: Props): JSX.Element {
  if (!comparison.mix_changed) return <></>;
  const shift = ({ share }: Comparison["groups"][number]) => Math.abs(share.after - share.before);
  return (
    <Card
      title="The mix of requests differs"
      hint="Each type's share of its side. This is no regression."
    >
      <FirstRows
        rows={comparison.groups.toSorted((a, b) => shift(b) - shift(a))}
        first={FIRST_ROWS}
      >
        {(shown) => (
          <table>
            <Heading comparison={comparison} what="Type" last="Adds to the gap" />
            <tbody>
              {shown.map(({ name, share, mix_us }) => (
                <tr key={name}>
                  <td>{name}</td>
                  <td class="number">{percent(share.before)}</td>
                  <td class="number">{percent(share.after)}</td>
                  <td class="number">
                    <Change us={mix_us} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </FirstRows>
    </Card>
  );
}
