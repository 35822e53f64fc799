/**
 * A finding is identified by `kind`, `subject` and `atMs`. A detector sends the whole finding again, with a later
 * `updatedMs`, when it has more to say or the condition ends. All times are event times.
 */
export interface FindingBase {
  kind: string;
  /** What the finding is about: a gauge, a place on the span, a logger. */
  subject: string;
  /** When the finding was decided. */
  atMs: number;
  updatedMs: number;
  /** False once the condition has ended. A structural alert stays open all the same. */
  active: boolean;
}
