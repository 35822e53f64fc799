import { setFlagsFromString } from 'node:v8';

/** Beyond this, the best code pays for itself. */
const SHORT_RUN_BYTES = 150e6;
const SMALL_UNITS = '--max-inlined-bytecode-size=100 --no-turbo-inline-array-builtins';
/** By Node's major version, since V8's flags come and go. A later version keeps its defaults until it is measured. */
const FLAGS: Record<number, string> = {
  20: `${SMALL_UNITS} --interrupt-budget=400000`,
  22: `${SMALL_UNITS} --invocation-count-for-turbofan=15000`,
  24: `${SMALL_UNITS} --invocation-count-for-turbofan=15000`,
};

/**
 * V8 optimises as for a process that runs for days, which takes a third of the time of a short run. This has it compile
 * less, and later. Call it after the imports: Node's own modules load more slowly once a flag has changed.
 */
export function tuneV8(inputBytes: number): void {
  const flags = FLAGS[Number.parseInt(process.versions.node, 10)];
  if (flags && inputBytes < SHORT_RUN_BYTES) setFlagsFromString(flags);
}
