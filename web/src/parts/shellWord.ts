/** One word of a command that is shown to be copied, whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w.,:=+/@%-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** With a space before it; or nothing, for all types. */
export function groupFlag(group: string): string {
  return group && ` --group ${shellWord(group)}`;
}
