/**
 * A search's conditions on a report's own traces, where there is no server to ask.
 * tests/conditions.test.js holds it to what src/trace/condition.c decides.
 */
import { BAD_REQUEST, Refusal } from "../../api/source";
import type { Attributes, RequestView } from "../../api/traces";
import { cell, pairsOf } from "./trace";

const UNITS_US = new Map(
  Object.entries({
    ns: 1e-3,
    us: 1,
    µs: 1,
    μs: 1,
    ms: 1e3,
    s: 1e6,
    m: 6e7,
    min: 6e7,
    h: 36e8,
    d: 864e8,
  }),
);

function refuse(text: string, reason: string): never {
  throw new Refusal(BAD_REQUEST, `${text}: ${reason}`);
}

const numberOf = (text: string) => (/^[\d+\-.eE]+$/.test(text) ? Number(text) : NaN);

/** "200ms" or "1m30s", in microseconds, to the nanosecond. */
export function parseDuration(text: string): number {
  const parts = [...text.trim().matchAll(/([\d.]*)([^\d.]*)/g)].filter(([part]) => part);
  const sum = parts.reduce((sum, [, amount = "", unit = ""]) => {
    return sum + numberOf(amount) * (UNITS_US.get(unit.trim().toLowerCase()) ?? NaN);
  }, 0);
  if (!parts.length || isNaN(sum)) refuse(text, "a duration needs a unit, as in 200ms");
  return Math.round(sum * 1000) / 1000;
}

/** Equal, or matched as a shell pattern. */
function nameMatcher(pattern: string): (name: string) => boolean {
  const source = pattern.replace(/\[!?[^\]]+\]|\\?./gs, (part) => {
    if (part === "*") return ".*";
    if (part === "?") return ".";
    if (part.length > 2) return part.replace("[!", "[^");
    return part.slice(-1).replace(/[^\w\s]/, "\\$&");
  });
  try {
    const expression = new RegExp(`^${source}$`, "s");
    return (name) => name === pattern || expression.test(name);
  } catch {
    return (name) => name === pattern;
  }
}

function numberMatcher(operator: string, bound: number): (value: number) => boolean {
  if (operator.startsWith("<")) return (n) => n < bound || (operator === "<=" && n === bound);
  if (operator.startsWith(">")) return (n) => n > bound || (operator === ">=" && n === bound);
  return (n) => n === bound;
}

/** A report has values as text, and a fraction in its shortest form. */
function valueMatcher(value: string): (text: string) => boolean {
  const matchesName = nameMatcher(value);
  const fraction = numberOf(value) % 1 ? String(numberOf(value)) : undefined;
  return (text) => text === fraction || matchesName(text);
}

function valuesOf(view: RequestView, key: string): string[] {
  const { spans, processes, texts } = view;
  const named = (attributes: Attributes) =>
    pairsOf(view, attributes).flatMap(([name, value]) => (name === key ? [value] : []));
  const values = [...spans.attributes, ...processes.map((each) => each.attributes)].flatMap(named);
  if (key === "service" || key === "service.name")
    return values.concat(processes.map(({ service }) => service));
  if (key === "host" || key === "host.name")
    return values.concat(processes.flatMap(({ host }) => host ?? []));
  if (key !== "operation") return values;
  return values.concat([...spans.name, ...spans.operation].map((index) => cell(texts, index)));
}

/** Treats != as =. */
function requestMatcher(text: string, key: string, operator: string, value: string) {
  if (key === "duration") {
    const matches = numberMatcher(operator, parseDuration(value));
    return (view: RequestView) => matches(cell(view.spans.duration_us, 0));
  }
  if (key === "error") {
    if (value !== "true" && value !== "false") refuse(text, "error is true or false");
    return (view: RequestView) => String(view.marks.error[0] === 0) === value;
  }
  const isOrdering = /^[<>]/.test(operator);
  if (isOrdering && isNaN(numberOf(value)))
    refuse(text, "only numbers can be compared with < and >");
  const matchesNumber = numberMatcher(operator, numberOf(value));
  const matches = isOrdering
    ? (each: string) => matchesNumber(numberOf(each))
    : valueMatcher(value);
  return (view: RequestView) => valuesOf(view, key).some(matches);
}

export function parseCondition(text: string): (view: RequestView) => boolean {
  const [, key, operator = "", value = ""] = /^(.*?)(==|!=|<=|>=|=|<|>)(.*)$/s.exec(text) ?? [];
  if (!key?.trim()) refuse(text, "expected a name, one of = != < <= > >=, and a value");
  const unquoted = value.trim().replace(/^(["'])(.*)\1$/s, "$2");
  const matches = requestMatcher(text, key.trim(), operator, unquoted);
  return (view) => matches(view) !== (operator === "!=");
}
