import type { JSX } from "preact";

import type { Comparison, Pattern } from "../../api/comparison";
import { Card } from "../../parts/Card";
import { Change } from "../../parts/Change";
import { Share } from "../../parts/Share";
import { count, counted } from "../../parts/units";
import { TraceLink } from "./TraceLink";

function Rate({ support, isSlow }: { support: Pattern["after"]; isSlow?: boolean }): JSX.Element {
  return (
    <td class="narrow" title={`${count(support.count)} of ${counted(support.of, "request")}`}>
      <Share share={support.of ? support.count / support.of : 0} isSlow={isSlow} />
    </td>
  );
}

function PatternRow({ pattern, namesType }: { pattern: Pattern; namesType: boolean }): JSX.Element {
  const { text, companions, group, other_groups: others } = pattern;
  return (
    <tr>
      <td>
        {text}
        {companions.length > 0 && (
          <div class="muted">with it: {companions.map((item) => item.text).join("; ")}</div>
        )}
        {namesType && (
          <div class="muted">
            in {group}
            {others > 0 && ` and ${counted(others, "other type")}`}
          </div>
        )}
      </td>
      <Rate support={pattern.before} />
      <Rate support={pattern.after} isSlow />
      <td class="number">
        <Change us={pattern.explained_us} />
      </td>
      <td class="number">
        <TraceLink ids={[pattern.example]}>Example</TraceLink>
      </td>
    </tr>
  );
}

export function Patterns({ comparison }: { comparison: Comparison }): JSX.Element {
  const { before, after, patterns, pattern_search: search } = comparison;
  const classes: Record<Pattern["class"], string> = {
    only_after: `Only in “${after.name}”`,
    only_before: `Only in “${before.name}”`,
    different_rates: "In both, at different rates",
  };
  if (!patterns.length)
    return (
      <Card title="Patterns">
        <p class="muted">No call, order, wait or attribute is more frequent on one side.</p>
      </Card>
    );
  return (
    <Card
      title="Patterns"
      hint="What the requests of one side have more often. Patterns overlap, so their times do not add up."
    >
      <table class="patterns">
        {Object.entries(classes).map(([name, title]) => {
          const members = patterns.filter((pattern) => pattern.class === name);
          return (
            <tbody key={name} aria-label={title}>
              <tr>
                <th scope="rowgroup">
                  <b>{title}</b>
                  {!members.length && ": none"}
                </th>
                {members.length ? (
                  <>
                    <th class="side">{before.name}</th>
                    <th class="side">{after.name}</th>
                    <th class="number">Explains</th>
                    <td />
                  </>
                ) : (
                  <td colSpan={4} />
                )}
              </tr>
              {members.map((pattern, index) => (
                <PatternRow
                  key={index}
                  pattern={pattern}
                  namesType={comparison.groups.length > 1}
                />
              ))}
            </tbody>
          );
        })}
      </table>
      {search.cut.length > 0 && (
        <p class="muted">
          There may be more: the search reached its bound on {search.cut.join(", ")}.
        </p>
      )}
    </Card>
  );
}
