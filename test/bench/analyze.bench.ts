/** `analyze` against a script with pandas, SciPy and pyLife, on simulated files. An argument sets their size in MB. */
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import { printTable } from '../support/bench.js';
import { frameCsv } from '../support/logger-files.js';
import { BIN, scratchFolder } from '../support/service.js';
import { python } from '../support/tools.js';

const MEGABYTES = Number(process.argv.find((arg) => /^\d+$/.test(arg)) ?? 250);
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

/** One simulated hour, written again and again under later stamps. */
function writeRecording(gaugeCount: number) {
  const path = join(folder, 'recording.csv');
  const simulator = createStrainSimulator({
    structure: 'bridge',
    seed: 1,
    gaugeCount,
    sampleRateHz: 100,
    startMs: START_MS,
  });
  const hour = frameCsv(simulator.next(3600), 'dated');
  const rows = hour.slice(hour.indexOf('\n'), -1);
  const prefix = (hours: number) => `\n${new Date(START_MS + hours * 3_600_000).toISOString().slice(0, 13)}`;
  appendFileSync(path, hour.slice(0, -1));
  for (let hours = 1; statSync(path).size < MEGABYTES * 1e6; hours++) {
    appendFileSync(path, rows.replaceAll(prefix(0), prefix(hours)));
  }
  appendFileSync(path, '\n');
  return path;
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
  const rows = (MEGABYTES > 1000 ? [24] : [24, 4]).map((gaugeCount) => {
    const path = writeRecording(gaugeCount);
    const runs = Array.from({ length: REPEATS }, () => [
      measure(process.execPath, BIN, 'analyze', '--json', path),
      measure(python, PEER, path),
      measure(python, PEER, path, '--unscreened'),
    ]);
    const megabytes = Math.round(statSync(path).size / 1e6);
    rmSync(path);
    const [ours, peer, lighter] = [0, 1, 2].map(
      (side) => runs.map((run) => run[side]).sort((a, b) => a.seconds - b.seconds)[0],
    );
    deepStrictEqual(ours.figures, peer.figures);
    const cells = [ours.seconds, peer.seconds, peer.seconds / ours.seconds, lighter.seconds].map((figure) =>
      figure.toFixed(2),
    );
    return [`${megabytes} MB, ${gaugeCount} gauges`, ...cells, Math.round(ours.peakMb), Math.round(peer.peakMb)];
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
