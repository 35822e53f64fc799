import { readdirSync, readFileSync } from 'node:fs';
import { printTable, REPEATS } from '../../support/bench.js';

const MS_A_TICK = 10;

interface Timing {
  wallMs: number;
  cpuMs: number;
}

/** Each row's timings, one for each size in the order that they ran. */
const rows = new Map<string, Timing[]>();

function threadsCpuMs(pid: number) {
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.reduce(
    (sum, id) => sum + Number.parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8'), 10) / 1e6,
    0,
  );
}

/** The CPU time of one process, or else of this one and the children that it has waited for. On Linux. */
function cpuMs(pid?: number) {
  if (pid) return threadsCpuMs(pid);
  const [user, system] = readFileSync('/proc/self/stat', 'utf8').split(' ').slice(15, 17).map(Number);
  return threadsCpuMs(process.pid) + (user + system) * MS_A_TICK;
}

/** Times the features of one interface. `pid` is the process that does their work. */
export function timerFor(via: string, pid?: number) {
  async function time(feature: string, work: () => unknown, repeats = 1) {
    const runs: Timing[] = [];
    for (let run = 0; run < repeats; run++) {
      const before = { wallMs: performance.now(), cpuMs: cpuMs(pid) };
      await work();
      runs.push({ wallMs: performance.now() - before.wallMs, cpuMs: cpuMs(pid) - before.cpuMs });
    }
    const best = (key: keyof Timing) => Math.min(...runs.map((run) => run[key]));
    const name = `${via} | ${feature}`;
    rows.set(name, [...(rows.get(name) ?? []), { wallMs: best('wallMs'), cpuMs: best('cpuMs') }]);
  }
  return { once: time, best: (feature: string, work: () => unknown) => time(feature, work, REPEATS) };
}

export function printTimings() {
  const ms = (value: number) => Number(value.toPrecision(2)).toLocaleString('en');
  printTable(
    ['Through', 'Work', 'Small, ms', 'Usual', 'Ten times', 'Ratio', 'By CPU'],
    Array.from(rows, ([name, [small, usual, large]]) => [
      name,
      ...[small, usual, large].map(({ wallMs }) => ms(wallMs)),
      ...(['wallMs', 'cpuMs'] as const).map((key) => (large[key] / usual[key]).toFixed(1)),
    ]),
  );
}
