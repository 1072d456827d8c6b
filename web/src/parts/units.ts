/** Figures as the terminal report writes them: three digits, and always a unit. */
import type { Place } from "../api/report";

const MINUS = "\u2212";
const NO_BREAK = "\u00a0";

const TIME_UNITS = [
  { name: "h", us: 3600e6, from: 2 },
  { name: "min", us: 60e6, from: 2 },
  { name: "s", us: 1e6, from: 1 },
  { name: "ms", us: 1e3, from: 1 },
  { name: "µs", us: 1, from: 1 },
];

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export function figure(value: number): string {
  const format = Math.abs(value) < 1000 ? threeDigits : whole;
  return format.format(value || 0).replace("-", MINUS);
}

export function duration(us: number): string {
  const size = Number(Math.abs(us).toPrecision(3)) || 1;
  const unit = TIME_UNITS.find((unit) => size >= unit.us * unit.from) ?? { name: "ns", us: 1e-3 };
  return `${figure(us / unit.us)}${NO_BREAK}${unit.name}`;
}

export function durationChange(us: number): string {
  return us > 0 ? `+${duration(us)}` : duration(us);
}

export function percent(share: number): string {
  const digits = Math.abs(share) < 0.095 && Math.abs(share) >= 0.0005 ? 1 : 0;
  return `${figure(Number((share * 100).toFixed(digits)))}%`;
}

export function count(value: number): string {
  return whole.format(value);
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** An RFC 3339 time or milliseconds since 1970, in the reader's own zone. */
export function moment(time: string | number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
}

export function placeName({ service, operation, link }: Place): string {
  return link
    ? `${link.from.service} → ${link.to.service}: ${link.to.operation}`
    : `${service}: ${operation}`;
}
