import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { Card } from "../../parts/Card";
import { Warnings } from "../../parts/Notice";
import { count, counted } from "../../parts/units";
import { linkTo } from "../../shell/address";
import type { Catalogue, TracePoint } from "./answers";
import { spelled } from "./completion";

const SHOWN_MAX = 100;

function firstQuery({ name }: TracePoint): string {
  return `From p In ${spelled(name)}\nGroupBy p.service\nSelect p.service, COUNT, MEDIAN(p.duration), P99(p.duration)`;
}

function PointRow({ point, canRun }: { point: TracePoint; canRun: boolean }): JSX.Element {
  const name = <code>{spelled(point.name)}</code>;
  return (
    <tr>
      <td>{canRun ? <a href={linkTo("query", { text: firstQuery(point) })}>{name}</a> : name}</td>
      <td>{point.services.join(", ")}</td>
      <td class="number">{point.count !== undefined && count(point.count)}</td>
      <td class="muted">{point.exports.join(", ")}</td>
    </tr>
  );
}

export function Points({
  catalogue,
  canRun,
}: {
  catalogue: Catalogue;
  canRun: boolean;
}): JSX.Element {
  const [wanted, setWanted] = useState("");
  const points = catalogue.points.filter(({ name, services }) =>
    [name, ...services].some((text) => text.toLowerCase().includes(wanted.toLowerCase())),
  );
  const filter = (
    <input
      type="search"
      aria-label="Find a trace point"
      placeholder="Find a trace point"
      value={wanted}
      onInput={(event) => setWanted(event.currentTarget.value)}
    />
  );
  const hint = `Each also has ${catalogue.common_exports.join(", ")}.`;
  return (
    <Card title="Trace points" hint={hint} controls={filter}>
      <Warnings warnings={catalogue.warnings} />
      <table class="points">
        <thead>
          <tr>
            <th>Point</th>
            <th>Services</th>
            <th class="number">Passed</th>
            <th>Fields</th>
          </tr>
        </thead>
        <tbody>
          {points.slice(0, SHOWN_MAX).map((point) => (
            <PointRow key={point.name} point={point} canRun={canRun} />
          ))}
        </tbody>
      </table>
      {points.length > SHOWN_MAX && (
        <p class="muted">There are {counted(points.length - SHOWN_MAX, "more point")}.</p>
      )}
    </Card>
  );
}
