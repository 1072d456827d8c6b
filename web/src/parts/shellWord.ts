/** One word of a command that is shown to be copied, whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w.,:=+/@%-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
