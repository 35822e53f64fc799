/** What can be said of a structure against its baseline. It is never called safe. */
export type Status = 'no-change' | 'change' | 'unknown';

/** A change seen by any method stands, and "no change" needs every method in use to say so. */
export function combineStatus(statuses: Status[]): Status {
  if (statuses.includes('change')) return 'change';
  return statuses.length > 0 && !statuses.includes('unknown') ? 'no-change' : 'unknown';
}
