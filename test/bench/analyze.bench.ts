/** `analyze` against a script with pandas, SciPy and pyLife, on simulated files. An argument gives one size, in MB. */
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import { printTable } from '../support/bench.js';
import { frameCsv } from '../support/logger-files.js';
import { BIN, scratchFolder } from '../support/service.js';
import { python } from '../support/tools.js';

const MEGABYTES = Number(process.argv.find((arg) => /^\d+$/.test(arg)));
const CASES: { megabytes: number; gauges: number; minutesInFile?: number }[] = MEGABYTES
  ? [{ megabytes: MEGABYTES, gauges: 24 }]
  : [
      { megabytes: 1, gauges: 24 },
      { megabytes: 25, gauges: 24 },
      { megabytes: 250, gauges: 24 },
      { megabytes: 250, gauges: 4 },
      { megabytes: 100, gauges: 24, minutesInFile: 1 },
    ];
const START_MS = Date.UTC(2024, 0, 1);
const REPEATS = MEGABYTES > 1000 ? 1 : 3;
const PEER = fileURLToPath(new URL('peers/analyze_pandas.py', import.meta.url));
/** Runs a command on one core, and writes its CPU seconds and peak memory in kB to a file. */
const MEASURE = `import os, resource, subprocess, sys
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
subprocess.run(sys.argv[2:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
open(sys.argv[1], "w").write(f"{usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}")`;

const folder = scratchFolder();

/** Up to one simulated hour, written again and again under later stamps. */
function writeRecording(path: string, { megabytes, gauges, minutesInFile = Infinity }: (typeof CASES)[number]) {
  const options = { structure: 'bridge', seed: 1, gaugeCount: gauges, sampleRateHz: 100, startMs: START_MS } as const;
  const simulator = createStrainSimulator(options);
  const prefix = (hours: number) => `\n${new Date(START_MS + hours * 3_600_000).toISOString().slice(0, 13)}`;
  const minutes: string[] = [];
  let bytes = 0;
  let files = 0;
  mkdirSync(path);
  for (let minute = 0; bytes < megabytes * 1e6; minute++) {
    minutes[minute % 60] ??= frameCsv(simulator.next(60), 'dated');
    const table = minutes[minute % 60].replaceAll(prefix(0), prefix(Math.floor(minute / 60)));
    const startsFile = minute % minutesInFile === 0;
    if (startsFile) files++;
    const text = startsFile ? table : table.slice(table.indexOf('\n') + 1);
    appendFileSync(join(path, `${1000 + files}.csv`), text);
    bytes += text.length;
  }
  return `${Math.round(bytes / 1e6)} MB${files > 1 ? ` in ${files} files` : ''}, ${gauges} gauges`;
}

function measure(...command: string[]) {
  const usagePath = join(folder, 'usage');
  const output = execFileSync(python, ['-c', MEASURE, usagePath, ...command], { stdio: 'pipe', maxBuffer: 2 ** 28 });
  const [seconds, peakKb] = readFileSync(usagePath, 'utf8').split(' ').map(Number);
  const channels: { samples: number; min: number; max: number }[] = JSON.parse(output.toString()).channels;
  return {
    seconds,
    peakMb: (peakKb * 1024) / 1e6,
    figures: channels.map(({ samples, min, max }) => [samples, min, max]),
  };
}

try {
  const rows = CASES.map((shape) => {
    const path = join(folder, 'recording');
    const title = writeRecording(path, shape);
    const runs = Array.from({ length: REPEATS }, () => [
      measure(process.execPath, BIN, 'analyze', '--json', path),
      measure(python, PEER, path),
      measure(python, PEER, path, '--unscreened'),
    ]);
    rmSync(path, { recursive: true });
    const [ours, peer, lighter] = [0, 1, 2].map(
      (side) => runs.map((run) => run[side]).sort((a, b) => a.seconds - b.seconds)[0],
    );
    deepStrictEqual(ours.figures, peer.figures);
    const cells = [ours.seconds, peer.seconds, peer.seconds / ours.seconds, lighter.seconds].map((figure) =>
      figure.toFixed(2),
    );
    return [title, ...cells, Math.round(ours.peakMb), Math.round(peer.peakMb)];
  });
  printTable(
    [
      'File',
      'analyze, CPU s',
      'Script, CPU s',
      'Speed-up',
      'Script with no gauge checks, CPU s',
      'analyze, peak MB',
      'Script, peak MB',
    ],
    rows,
  );
} finally {
  rmSync(folder, { recursive: true });
}
