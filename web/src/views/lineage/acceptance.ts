/**
 * Accepted variance, as edits to a configuration. Pythia adds up all the YAML documents of one, so
 * each acceptance is a document at the end, and what the user wrote stays byte for byte.
 */
import type { Finding } from "../../api/report";

const HEADING = "\n--- # accepted in the page\nignore: ";
const ACCEPTANCE = /\n--- # accepted in the page\nignore: ("(?:[^"\\\n]|\\.)*")\n/g;

/** A link's time is its caller's. */
export function acceptedPlace(finding: Finding): string {
  const { service, operation } = finding.link?.from ?? finding;
  return `${service}:${operation}`;
}

/** JSON's strings are YAML's too, once the characters that YAML forbids or folds are escaped. */
function doubleQuoted(text: string): string {
  const escaped = (character: string) =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

function readably(text: string): string {
  return /^[\x20-\x7e]*$/.test(text) ? `'${text.replaceAll("'", "''")}'` : doubleQuoted(text);
}

function patternFor(place: string): string {
  return place.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&");
}

function documentFor(place: string): string {
  return `${HEADING}${doubleQuoted(patternFor(place))}\n`;
}

function placeOf(quoted: string): string[] {
  try {
    return [(JSON.parse(quoted) as string).replace(/\\(.)/gs, "$1")];
  } catch {
    return [];
  }
}

/** One that has been edited by hand is the user's own, and is left out. */
export function acceptedPlaces(config: string): string[] {
  const places = [...config.matchAll(ACCEPTANCE)].flatMap(([, quoted = ""]) => placeOf(quoted));
  return places.filter((place) => config.includes(documentFor(place)));
}

export function withAcceptance(config: string, place: string): string {
  return config.includes(documentFor(place)) ? config : config + documentFor(place);
}

export function withoutAcceptance(config: string, place: string): string {
  const [before = "", ...after] = config.split(documentFor(place));
  const rest = after.join("");
  return before + (before && rest && !rest.startsWith("\n") ? "\n" : "") + rest;
}

/** The same decisions, for a --config file. */
export function configLines(accepted: string[], pinned: string[], banned: string[]): string {
  const list = (key: string, items: string[]) =>
    items.length ? [`${key}:`, ...items.map((item) => `  - ${readably(item)}`)] : [];
  const ignored = accepted.map(patternFor);
  return [...list("ignore", ignored), ...list("pin", pinned), ...list("ban", banned)].join("\n");
}
