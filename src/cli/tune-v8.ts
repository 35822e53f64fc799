import { setFlagsFromString } from 'node:v8';

/** By Node's major version, since V8's flags come and go. A later version keeps its defaults until it is measured. */
const COMPILE_LATER: Record<number, string> = {
  20: '--interrupt-budget=400000',
  22: '--invocation-count-for-turbofan=15000',
  24: '--invocation-count-for-turbofan=15000',
};
/**
 * A compile may be under way on another thread, so these must be flags that it reads once. It reads
 * `--max-inlined-bytecode-size` twice, and aborts the process if the two differ.
 */
const INLINE_LESS = '--max-inlined-bytecode-size-cumulative=200 --no-turbo-inline-array-builtins';
/** Beyond this, inlining pays for itself. */
const SHORT_RUN_BYTES = 250e6;

/**
 * V8 optimises as for a process that runs for days, which takes a third of the time of a run of seconds. Call this after
 * the imports: Node's own modules load more slowly once a flag has changed.
 */
export function tuneV8(inputBytes: number): void {
  const later = COMPILE_LATER[Number.parseInt(process.versions.node, 10)];
  if (later) setFlagsFromString(inputBytes < SHORT_RUN_BYTES ? `${later} ${INLINE_LESS}` : later);
}
