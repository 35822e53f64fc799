const REDRAW_MS = 250;
const LOG_EVERY_MS = 10_000;

export interface Progress {
  advance(bytes: number): void;
  /** Takes the line off a terminal. */
  clear(): void;
}

/** Shows how far a long job is, on standard error: one redrawn line on a terminal, an occasional line in a log. */
export function showProgress(verb: string, totalBytes: number): Progress {
  const { stderr } = process;
  let doneBytes = 0;
  let shownMs = Date.now();
  const clear = (): void => {
    if (stderr.isTTY) stderr.write('\r\x1b[K');
  };
  const advance = (bytes: number): void => {
    doneBytes += bytes;
    if (Date.now() - shownMs < (stderr.isTTY ? REDRAW_MS : LOG_EVERY_MS)) return;
    shownMs = Date.now();
    const percent = Math.min(100, Math.floor((100 * doneBytes) / totalBytes));
    clear();
    stderr.write(`${verb} ${percent}% of ${Math.ceil(totalBytes / 1e6)} MB${stderr.isTTY ? '' : '\n'}`);
  };
  return { advance, clear };
}
