import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import { TypeChoice, useRequestTypes } from "../../parts/RequestTypes";
import { linkTo } from "../../shell/address";

/** A parameter of /compare, and of this view's address. */
export interface SidesChoice {
  way: "auto_split" | "split" | "by" | "at";
  value: string;
}

const SLOWER_THAN = "duration>";
const MINUTE_MS = 60_000;

const FORMS = {
  auto: { title: "Fast and slow clusters", field: "", example: "" },
  threshold: { title: "Slower than a threshold", field: "Threshold", example: "200ms" },
  by: { title: "Two values of an attribute", field: "Attribute", example: "service.version" },
  split: { title: "Those that meet a condition", field: "Condition", example: "region=eu" },
  at: { title: "Before and after a time", field: "Time", example: "" },
};

interface Draft {
  form: keyof typeof FORMS;
  text: string;
}

export function sidesOf(parameters: URLSearchParams): SidesChoice {
  for (const way of ["split", "by", "at"] as const) {
    const value = parameters.get(way);
    if (value) return { way, value };
  }
  return { way: "auto_split", value: "true" };
}

/** As a datetime-local field holds it: in the reader's zone, which it does not name. */
function localTime(text: string): string {
  const time = new Date(text);
  if (Number.isNaN(time.getTime())) return "";
  return new Date(time.getTime() - time.getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 19);
}

function draftOf({ way, value }: SidesChoice): Draft {
  if (way === "auto_split") return { form: "auto", text: "" };
  if (way === "at") return { form: "at", text: localTime(value) };
  if (way === "split" && /^duration>[^=]/.test(value))
    return { form: "threshold", text: value.slice(SLOWER_THAN.length) };
  return { form: way, text: value };
}

function parametersOf({ form, text }: Draft): Record<string, string> {
  if (form === "auto") return {};
  if (form === "threshold") return { split: SLOWER_THAN + text.replaceAll(" ", "") };
  return { [form]: form === "at" ? new Date(text).toISOString() : text.trim() };
}

interface SidesFormProps {
  sides: SidesChoice;
  group: string;
  askAgain: () => void;
}

export function SidesForm({ sides, group, askAgain }: SidesFormProps): JSX.Element {
  const types = useRequestTypes().value;
  const [draft, setDraft] = useState(draftOf(sides));
  useLayoutEffect(() => setDraft(draftOf(sides)), [sides.way, sides.value]);
  const { field, example } = FORMS[draft.form];

  const submit = (event: Event) => {
    event.preventDefault();
    const link = linkTo("compare", { group, ...parametersOf(draft) });
    if (link === location.hash) askAgain();
    else location.hash = link;
  };
  const chooseType = (name: string) => {
    const kept = sides.way === "auto_split" ? {} : { [sides.way]: sides.value };
    location.hash = linkTo("compare", { group: name, ...kept });
  };
  return (
    <form class="row sides-form" aria-label="What to compare" onSubmit={submit}>
      <TypeChoice types={types} chosen={group} choose={chooseType} />
      <label class="row">
        <span class="muted">Sides</span>
        <select
          value={draft.form}
          onChange={(event) =>
            setDraft({ form: event.currentTarget.value as Draft["form"], text: "" })
          }
        >
          {Object.entries(FORMS).map(([form, { title }]) => (
            <option key={form} value={form}>
              {title}
            </option>
          ))}
        </select>
      </label>
      {field && (
        <input
          {...(draft.form === "at" ? { type: "datetime-local", step: 1 } : { type: "text" })}
          aria-label={field}
          placeholder={example}
          required
          value={draft.text}
          onInput={(event) => setDraft({ ...draft, text: event.currentTarget.value })}
        />
      )}
      <button class="primary">Compare</button>
    </form>
  );
}
