import type { JSX } from "preact";

import type { Finding } from "../../api/report";
import { useSource } from "../../api/source";
import { useAnswer } from "../../api/useAnswer";
import { Card } from "../../parts/Card";
import { FirstRows } from "../../parts/FirstRows";
import { duration, moment } from "../../parts/units";
import { evidenceLink } from "./FindingCard";

const REFRESH_MS = 5000;
const ROWS_AT_FIRST = 5;

/** A server's findings, ended or not, the latest first. Undefined until they are known. */
export function useHistory(): Finding[] | undefined {
  const isServer = useSource().kind === "server";
  const question = isServer ? { route: "/findings" } : undefined;
  const { value, refusal } = useAnswer<{ findings: Finding[] }>(question, REFRESH_MS);
  return value?.findings ?? (isServer && !refusal ? undefined : []);
}

function Episode({ finding }: { finding: Finding }): JSX.Element {
  const ended = Date.parse(finding.ended ?? "");
  return (
    <tr>
      <td>
        <a href={evidenceLink(finding)}>{finding.summary}</a>
      </td>
      <td class="number">{moment(ended)}</td>
      <td class="number">
        {finding.began && duration(1000 * (ended - Date.parse(finding.began)))}
      </td>
    </tr>
  );
}

/** Each finding that has ended, as it last was, but for those that are shown anyway. */
export function History({ shown }: { shown: Finding[] }): JSX.Element {
  const known = new Set(shown.map(({ id }) => id));
  // One that was unfinished did not end: the search went on to a deeper place.
  const isNew = ({ id, ended, unfinished }: Finding) =>
    ended && !unfinished && !known.has(id) && known.add(id);
  const found = useHistory()?.filter(isNew) ?? [];
  if (!found.length) return <></>;
  return (
    <Card title="Findings that have ended">
      <FirstRows rows={found} first={ROWS_AT_FIRST}>
        {(rows) => (
          <table>
            <thead>
              <tr>
                <th>Finding</th>
                <th class="number">Ended</th>
                <th class="number">Lasted</th>
              </tr>
            </thead>
            <tbody>
              {rows.map((finding) => (
                <Episode key={finding.id} finding={finding} />
              ))}
            </tbody>
          </table>
        )}
      </FirstRows>
    </Card>
  );
}
