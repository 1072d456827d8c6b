/** What may come next in a query. It reads loosely, since the text is unfinished. */
import type { Catalogue } from "./answers";

export interface Offer {
  /** As it must be written. */
  text: string;
  note: string;
}

export interface Completion {
  /** Where the word begins that an offer replaces. */
  start: number;
  offers: Offer[];
}

const OFFERS_MAX = 50;
const CLAUSES = "From In Join On Where Let GroupBy Select As Having OrderBy Desc Limit";
const FUNCTIONS = "COUNT SUM( MIN( MAX( AVERAGE( MEDIAN( P99( QUANTILE(";
const CHOOSERS = "First( MostRecent( FirstN( MostRecentN(";

const WORD = String.raw`[A-Za-z_$][\w$]*`;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const PLAIN_NAME = String.raw`${WORD}(?:(?:\.|::)${WORD})*`;
const POINT = `(?:${QUOTED}|${PLAIN_NAME})`;
const SOURCE = String.raw`\b(?:From|Join)\s+(${WORD})\s+In\s+(?:${WORD}\s*\(\s*)?`;
/** The words so far, and last an unclosed quotation or a name that is being typed. */
const TOKEN = new RegExp(String.raw`${QUOTED}|"(?:[^"\\]|\\.)*$|[\w$.:]+|[^]`, "g");

export function spelled(name: string): string {
  if (new RegExp(`^${PLAIN_NAME}$`).test(name)) return name;
  return `"${name.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

function words(list: string, note: string): Offer[] {
  return list.split(" ").map((text) => ({ text, note }));
}

/** Each alias of the text, with its points as they are spelled there. */
function aliasesIn(text: string): Map<string, string[]> {
  const sources = text.matchAll(
    new RegExp(String.raw`${SOURCE}(${POINT}(?:\s*,\s*${POINT})*)?`, "gi"),
  );
  const pointsIn = (list: string) => list.match(new RegExp(POINT, "g")) ?? [];
  return new Map([...sources].map(([, alias = "", list = ""]) => [alias, pointsIn(list)]));
}

function pointOffers(catalogue: Catalogue): Offer[] {
  return catalogue.points.map(({ name, services }) => ({
    text: spelled(name),
    note: services.join(", "),
  }));
}

function fieldOffers(names: string[], catalogue: Catalogue): Offer[] {
  const points = catalogue.points.filter(
    ({ name }) => names.includes(spelled(name)) || names.includes(`"${name}"`),
  );
  const common = catalogue.common_exports;
  const own = [...new Set(points.flatMap((point) => point.exports))];
  return [
    ...own.map((name) => ({
      text: common.includes(name) ? `attr.${name}` : spelled(name),
      note: "attribute",
    })),
    ...common.map((text) => ({ text, note: "of every point" })),
  ];
}

function matching(offers: Offer[], typed: string): Offer[] {
  const bare = (text: string) => text.replace(/^"/, "").toLowerCase();
  const place = (offer: Offer) => bare(offer.text).indexOf(bare(typed));
  return offers
    .filter((offer) => place(offer) >= 0 && offer.text !== typed)
    .sort((a, b) => Math.sign(place(a)) - Math.sign(place(b)))
    .slice(0, OFFERS_MAX);
}

/** Keywords are offered only once a word is begun, unless the user has asked. */
export function complete(
  text: string,
  caret: number,
  catalogue: Catalogue,
  isAsked: boolean,
): Completion {
  const before = text.slice(0, caret);
  const last = before.match(TOKEN)?.at(-1) ?? "";
  const isTyping = /^[\w$"]/.test(last) && !new RegExp(`^${QUOTED}$`).test(last);
  const typed = isTyping ? last : "";
  const start = caret - typed.length;
  const lead = before.slice(0, start);

  if (new RegExp(String.raw`${SOURCE}(?:${POINT}\s*,\s*)*$`, "i").test(lead)) {
    const choosers = /\bJoin\s+\S+\s+In\s+$/i.test(lead) ? words(CHOOSERS, "which ones") : [];
    return { start, offers: matching([...choosers, ...pointOffers(catalogue)], typed) };
  }

  const aliases = aliasesIn(text);
  const [field = "", alias = ""] =
    new RegExp(`(${WORD})\\.(?:[\\w$.]*|"[^"]*)$`).exec(before) ?? [];
  const names = aliases.get(alias);
  if (names) {
    const begun = field.slice(alias.length + 1);
    return { start: caret - begun.length, offers: matching(fieldOffers(names, catalogue), begun) };
  }

  const namesAlias = /\b(From|Join|Let|As)\s+$/i.test(lead);
  if (namesAlias || (!typed && !isAsked) || aliases.has(typed)) return { start, offers: [] };
  const offers = [
    ...[...aliases.keys()].map((text) => ({ text, note: "alias" })),
    ...words(CLAUSES, "keyword"),
    ...words(FUNCTIONS, "aggregate"),
  ];
  const begins = ({ text }: Offer) => text.toLowerCase().startsWith(typed.toLowerCase());
  return { start, offers: matching(offers.filter(begins), typed) };
}
