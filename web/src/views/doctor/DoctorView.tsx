import type { JSX } from "preact";

import { useAnswer } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { Card } from "../../parts/Card";

const VERDICTS = {
  passed: "can be traced",
  limited: "can be traced, within these limits",
  refused: "cannot be traced with probes",
};

type Outcome = keyof typeof VERDICTS;

interface Checkup {
  pid?: number;
  verdict: Outcome;
  checks: { subject: string; outcome: Outcome; finding: string; advice: string | null }[];
}

function Checks({ pid, verdict, checks }: Checkup): JSX.Element {
  return (
    <Card title={`${pid ? `Process ${pid}` : "Programs on this host"} ${VERDICTS[verdict]}`}>
      <table>
        <tbody>
          {checks.map(({ subject, outcome, finding, advice }) => (
            <tr key={subject + finding}>
              <td>
                <span class={outcome === "passed" ? "tag" : "tag slow"}>{outcome}</span>
              </td>
              <th scope="row">{subject}</th>
              <td>
                {finding}
                <p class="muted">{advice}</p>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

export function DoctorView(): JSX.Element {
  const outcome = useAnswer<Checkup>({ route: "/doctor" });
  return <Answered outcome={outcome}>{(checkup) => <Checks {...checkup} />}</Answered>;
}
