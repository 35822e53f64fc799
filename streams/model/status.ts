/** What can be said of a structure against its baseline. It is never called safe. */
export type Status = 'no-change' | 'change' | 'unknown';
