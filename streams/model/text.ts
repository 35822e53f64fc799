const NAMES_SHOWN = 8;

let collator: Intl.Collator | undefined;

/** Puts `run2` before `run10`. */
export function naturalOrder(a: string, b: string): number {
  collator ??= new Intl.Collator('en', { numeric: true });
  return collator.compare(a, b);
}

export function listNames(names: readonly string[]): string {
  const more = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export function utc(timeMs: number): string {
  return new Date(timeMs).toISOString().replace(/T(.{8}).*/, ' $1 UTC');
}
