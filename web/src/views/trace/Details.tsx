/** All that is known of the selected span, or of a fold. */
import type { JSX } from "preact";

import type { Note } from "../../api/traces";
import { Facts } from "../../parts/Facts";
import { count, duration, durationChange, percent } from "../../parts/units";
import { linkTo } from "../../shell/address";
import { ownCriticalUs } from "./blame";
import type { Fold } from "./folds";
import { lengthText, MARK_MEANINGS, Service, titleOf } from "./labels";
import { isFold, leadOf } from "./outline";
import { cell, has, lengthOf, longest, pairsOf, totalLength } from "./trace";
import type { Span, Trace } from "./trace";
import type { Explorer } from "./useExplorer";
import { Waits } from "./Waits";

const KINDS = [undefined, "internal", "server", "client", "producer", "consumer"];
const EVENTS_MAX = 200;

function Pairs({ pairs }: { pairs: [string, string][] }): JSX.Element {
  return (
    <dl class="pairs">
      {pairs.map(([key, value], index) => (
        <div key={index}>
          <dt>{key}</dt> <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function partOf({ root }: Trace, us: number): string | false {
  return us > 0 && `${duration(us)}, ${percent(us / lengthOf(root))}`;
}

function Notes({ trace: { view }, note }: { trace: Trace; note: Note }): JSX.Element {
  return (
    <>
      {note.links.map(({ trace_id: id, span_id: span }) => (
        <p key={id + span}>
          Linked to <a href={linkTo("trace", { id, span })}>span {span}</a>
        </p>
      ))}
      {note.events.length > 0 && <h3>Events</h3>}
      {note.events.slice(0, EVENTS_MAX).map((event, index) => (
        <div key={index}>
          <p>
            <span class="muted">{duration(event.time_us)}</span> {view.texts[event.name]}
          </p>
          <Pairs pairs={pairsOf(view, event.attributes)} />
        </div>
      ))}
      {note.events.length > EVENTS_MAX && (
        <p class="muted">and {count(note.events.length - EVENTS_MAX)} more</p>
      )}
    </>
  );
}

function SpanDetails({ trace, span }: { trace: Trace; span: Span }): JSX.Element {
  const { view } = trace;
  const note = trace.notes.get(span.index);
  const shift = cell(view.spans.shift_us, span.index);
  const attributes = pairsOf(view, cell(view.spans.attributes, span.index));
  const facts = {
    Starts: !has(span, "untimed") && duration(span.start),
    Takes: lengthText(span),
    Slack:
      span.slack === null
        ? "detached: the request does not wait for it"
        : span.slack
          ? duration(span.slack)
          : "none",
    "On the critical path": partOf(trace, span.criticalUs),
    "Its own part": partOf(trace, ownCriticalUs(span)),
    "Clock corrected by": shift !== 0 && durationChange(shift),
  };
  return (
    <>
      {has(span, "error") && <p class="notice error">{note?.message ?? "It failed."}</p>}
      <Facts facts={facts} />
      <Waits trace={trace} span={span} />
      {span.marks.map((mark) => MARK_MEANINGS.has(mark) && <p>{MARK_MEANINGS.get(mark)}</p>)}
      {attributes.length > 0 && <h3>Attributes</h3>}
      <Pairs pairs={attributes} />
      {note && <Notes trace={trace} note={note} />}
      <h3>Origin</h3>
      <Pairs
        pairs={[
          ["span", span.id],
          ["kind", KINDS[cell(view.spans.kind, span.index)] ?? "unspecified"],
          ...pairsOf(view, span.process.attributes),
        ]}
      />
    </>
  );
}

function FoldDetails({ explorer, fold }: { explorer: Explorer; fold: Fold }): JSX.Element {
  const { members } = fold;
  const slowest = longest(members);
  const criticalUs = members.reduce((sum, span) => sum + span.criticalUs, 0);
  const facts = {
    Calls: count(members.length),
    "Their sum": duration(totalLength(members)),
    Mean: duration(totalLength(members) / members.length),
    Slowest: lengthText(slowest),
    "On the critical path": partOf(explorer.trace, criticalUs),
  };
  return (
    <>
      <Facts facts={facts} />
      <button onClick={() => explorer.select(slowest)}>Go to the slowest</button>
    </>
  );
}

export function Details({ explorer }: { explorer: Explorer }): JSX.Element {
  const { trace, selected } = explorer;
  const lead = leadOf(selected);
  return (
    <aside class="span-details" aria-label="Selected span" tabIndex={0}>
      <div>
        <Service trace={trace} span={lead} />{" "}
        {lead.process.host && <span class="muted">on {lead.process.host}</span>}
        <h2>{titleOf(selected)}</h2>
      </div>
      {isFold(selected) ? (
        <FoldDetails explorer={explorer} fold={selected} />
      ) : (
        <SpanDetails trace={trace} span={selected} />
      )}
    </aside>
  );
}
