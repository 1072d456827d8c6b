import type { JSX, TargetedEvent, TargetedSubmitEvent } from "preact";

import { linkTo, type ViewProps } from "../../shell/address";

function fieldsOf(event: TargetedSubmitEvent<HTMLFormElement>): (name: string) => string[] {
  event.preventDefault();
  const data = new FormData(event.currentTarget);
  return (name) => data.getAll(name).map((value) => (value as string).trim());
}

function submitSearch(event: TargetedSubmitEvent<HTMLFormElement>): void {
  const field = fieldsOf(event);
  const names = ["group", "min_duration", "max_duration", "where", "order"];
  location.hash = linkTo("traces", Object.fromEntries(names.map((name) => [name, field(name)])));
}

const submitAtOnce = (event: TargetedEvent<HTMLSelectElement>) =>
  event.currentTarget.form?.requestSubmit();

interface ChoiceProps {
  label: string;
  name: string;
  chosen: string;
  /** From values to what they are called. */
  options: Map<string, string>;
}

function Choice({ label, name, chosen, options }: ChoiceProps): JSX.Element {
  return (
    <label class={name}>
      <span>{label}</span>
      <select name={name} aria-label={label} value={chosen} onChange={submitAtOnce}>
        {[...options].map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

function Field(props: { label: string; name: string; given: string; example: string }) {
  const { label, name, given, example } = props;
  return (
    <label class={name}>
      <span>{label}</span>
      <input key={given} name={name} defaultValue={given} placeholder={example} />
    </label>
  );
}

const ORDERS = new Map([
  ["", "Newest first"],
  ["slowest", "Slowest first"],
]);

export function SearchForm({ parameters, groups }: ViewProps & { groups: string[] }): JSX.Element {
  const given = (name: string) => parameters.get(name) ?? "";
  const types = new Map(["", ...groups, given("group")].map((name) => [name, name || "Any"]));
  const order = given("order") === "slowest" ? "slowest" : "";
  return (
    <form class="trace-search" role="search" onSubmit={submitSearch}>
      <Choice label="Type" name="group" chosen={given("group")} options={types} />
      <Field label="At least" name="min_duration" given={given("min_duration")} example="200ms" />
      <Field label="At most" name="max_duration" given={given("max_duration")} example="2s" />
      {[...parameters.getAll("where"), ""].map((condition, index) => (
        <Field
          key={index}
          label={index ? "And" : "Where"}
          name="where"
          given={condition}
          example="http.status_code>=500"
        />
      ))}
      <Choice label="Order" name="order" chosen={order} options={ORDERS} />
      <button class="primary">Search</button>
    </form>
  );
}

export function IdForm(): JSX.Element {
  const open = (event: TargetedSubmitEvent<HTMLFormElement>) => {
    location.hash = linkTo("trace", { id: fieldsOf(event)("id") });
  };
  return (
    <form class="row" onSubmit={open}>
      <input name="id" aria-label="Trace id" placeholder="Trace id" size={32} required />
      <button>Open</button>
    </form>
  );
}
