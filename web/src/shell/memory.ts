/** What is kept between visits. Where the browser forbids that, it lasts as long as the page. */
const unsaved = new Map<string, string>();

export function remember(name: string, value: string): void {
  try {
    localStorage.setItem(`pythia.${name}`, value);
  } catch {
    unsaved.set(name, value);
  }
}

export function recall(name: string): string | undefined {
  try {
    return unsaved.get(name) ?? localStorage.getItem(`pythia.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}
