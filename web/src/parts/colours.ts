export const SERIES_COUNT = 8;

/** The name of a variable in theme.css. The colours repeat, so a label must go with each. */
export function seriesColour(index: number): string {
  return `--series-${index % SERIES_COUNT}`;
}
