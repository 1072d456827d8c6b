import "./search.css";

import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";

import { SourceContext, useSource } from "../../api/source";
import type { ListedRequest, TracePage } from "../../api/traces";
import { useAnswer } from "../../api/useAnswer";
import { Answered } from "../../parts/Answered";
import { Notice } from "../../parts/Notice";
import { count, duration, moment } from "../../parts/units";
import { amendAddress, linkTo, type ViewProps } from "../../shell/address";
import { searchable } from "./searchable";
import { IdForm, SearchForm } from "./SearchForm";

interface StoredGroups {
  groups: { name: string }[];
}

function Result({ row, longestUs }: { row: ListedRequest; longestUs: number }): JSX.Element {
  const start = useSource().kind === "server" ? undefined : row.start_us;
  return (
    <tr>
      <td>
        <a href={linkTo("trace", { id: row.trace_id, start })}>{row.group}</a>{" "}
        {row.failed && <span class="tag slow">failed</span>}
      </td>
      <td class="number">{duration(row.duration_us)}</td>
      <td class="length" aria-hidden>
        <span style={{ width: `${(100 * row.duration_us) / (longestUs || 1)}%` }} />
      </td>
      <td class="number">{row.cut ? `over ${count(row.spans)}` : count(row.spans)}</td>
      <td class="number">{moment(row.start_us / 1000)}</td>
      <td class="id muted">
        <code title={row.trace_id}>{row.trace_id.slice(-16)}</code>
      </td>
    </tr>
  );
}

function ResultTable({ rows }: { rows: ListedRequest[] }): JSX.Element {
  const longestUs = Math.max(...rows.map((row) => row.duration_us));
  return (
    <table class="trace-results">
      <thead>
        <tr>
          <th>Type</th>
          <th class="number">Duration</th>
          <th aria-hidden />
          <th class="number">Spans</th>
          <th class="number">Began</th>
          <th class="id">Id ends in</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <Result key={index} row={row} longestUs={longestUs} />
        ))}
      </tbody>
    </table>
  );
}

/** An expectation divides a type into groups such as "TYPE [cached]", which a search cannot tell. */
function NoMatch({ parameters }: ViewProps): JSX.Element {
  const group = parameters.get("group") ?? "";
  const type = group.replace(/ \[.*\]/s, "");
  if (type === group)
    return <p role="status">No trace matches. Try a wider range, or fewer conditions.</p>;
  return (
    <p role="status">
      A search knows types, and not the groups that expectations make of them.{" "}
      <button onClick={() => amendAddress({ group: type })}>Search the whole type</button>
    </p>
  );
}

function Results({ parameters }: ViewProps): JSX.Element {
  const names = ["group", "min_duration", "max_duration", "where"];
  const search = {
    ...Object.fromEntries(names.map((name) => [name, parameters.getAll(name)])),
    order: parameters.get("order") ?? "newest",
  };
  const page = parameters.get("page") ?? undefined;
  const outcome = useAnswer<TracePage>({ route: "/traces", parameters: { ...search, page } });
  useEffect(() => scrollTo(0, 0), [page]);
  return (
    <Answered outcome={outcome}>
      {({ traces, next_page: next, warnings }) => (
        <>
          {warnings.map((warning) => (
            <Notice key={warning}>{warning}</Notice>
          ))}
          <section class="card" aria-label="Results">
            {traces.length > 0 && <ResultTable rows={traces} />}
            {!traces.length && !next && <NoMatch parameters={parameters} />}
            {!traces.length && next && (
              <p role="status">None matches so far. The next page searches on.</p>
            )}
          </section>
          <div class="row">
            {page && (
              <a class="button" href={linkTo("traces", search)}>
                First page
              </a>
            )}
            {next && (
              <a class="button" href={linkTo("traces", { ...search, page: next })}>
                Next page
              </a>
            )}
          </div>
        </>
      )}
    </Answered>
  );
}

export function SearchView({ parameters }: ViewProps): JSX.Element {
  const source = useSource();
  const searched = useMemo(() => searchable(source), [source]);
  const isServer = source.kind === "server";
  const stored = useAnswer<StoredGroups>(isServer ? { route: "/groups" } : undefined).value;
  const held = useAnswer<TracePage>(isServer ? undefined : { route: "/traces" }).value?.traces;

  // The report of `path --trace` opens with that trace.
  const isOpening = !location.hash.startsWith("#/traces");
  const ids = new Set(held?.map((row) => row.trace_id));
  const [onlyId] = isOpening && ids.size === 1 ? ids : [];
  useEffect(() => {
    if (onlyId) location.replace(linkTo("trace", { id: onlyId }));
  }, [onlyId]);
  if (onlyId || (!isServer && !held)) return <></>;

  const groups = held?.map((row) => row.group).sort() ?? stored?.groups.map(({ name }) => name);
  return (
    <div class="stack">
      <div class="row trace-search-heading">
        <h1>Traces</h1>
        <IdForm />
      </div>
      <SearchForm parameters={parameters} groups={groups ?? []} />
      <SourceContext.Provider value={searched}>
        <Results parameters={parameters} />
      </SourceContext.Provider>
    </div>
  );
}
