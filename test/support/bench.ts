import { readFileSync } from 'node:fs';

export const REPEATS = 3;

/** The CPU seconds of the fastest run, and its result. */
export function fastest<Result>(work: () => Result, repeats = REPEATS) {
  const runs = Array.from({ length: repeats }, () => {
    const started = process.cpuUsage();
    const result = work();
    const { user, system } = process.cpuUsage(started);
    return { seconds: (user + system) / 1e6, result };
  });
  return runs.sort((a, b) => a.seconds - b.seconds)[0];
}

export function printTable(header: string[], rows: (string | number)[][]) {
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`${lines.join('\n')}\n`);
}

/** A process's own memory in MB, on Linux. Mapped database files are left out, since the kernel can drop them. */
export function ownMemoryMb(pid?: number) {
  return Math.round(Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid ?? 'self'}/status`, 'utf8'))?.[1]) / 1024);
}
