import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SIGNATURE_BYTES } from '../../src/adapters/files/bytes.js';
import type { ReadOptions } from '../../src/adapters/files/options.js';
import { readStream } from '../../src/adapters/files/read.js';
import type { AnalysisDocument } from '../../src/analysis/document.js';
import type { Pass } from '../../streams/model/pass.js';
import { channelValues, type StrainFrame, samplesIn } from '../../streams/model/strain.js';
import { ADMIN_TOKEN, type RunningService, runCli, scratchFolder, until } from './service.js';

/** Reads a file's content in pieces of `pieceBytes`, and gathers what comes out. */
export async function readAll(content: string | Buffer, options: ReadOptions = {}, pieceBytes = 2 ** 16) {
  const bytes = Buffer.from(content);
  async function* pieces() {
    yield bytes.subarray(0, SIGNATURE_BYTES);
    for (let at = SIGNATURE_BYTES; at < bytes.length; at += pieceBytes) yield bytes.subarray(at, at + pieceBytes);
  }
  const { summary, items } = readStream(pieces(), 'sample.csv', options);
  const frames: StrainFrame[] = [];
  let pass: Pass | undefined;
  for await (const item of items) {
    if (item.type === 'frame') frames.push(item.frame);
    else pass = item.pass;
  }
  return { summary, frames, pass, values: valuesOf(frames), timesMs: frames.flatMap(sampleTimes) };
}

export function valuesOf(frames: readonly StrainFrame[]) {
  const values: Record<string, number[]> = {};
  for (const frame of frames) {
    for (const [c, name] of frame.channels.entries())
      values[name] = (values[name] ?? []).concat([...channelValues(frame, c)]);
  }
  return values;
}

function sampleTimes(frame: StrainFrame) {
  return Array.from({ length: samplesIn(frame) }, (_, i) => frame.startMs + (i * 1000) / frame.sampleRateHz);
}

export function table(header: string, rows: number, row: (i: number) => string) {
  return `${[header, ...Array.from({ length: rows }, (_, i) => row(i))].join('\n')}\n`;
}

/** A frame as a logger would save it, with ISO stamps or with seconds from zero. */
export function frameCsv(frame: StrainFrame, time: 'dated' | 'from zero') {
  const timesMs = sampleTimes(frame);
  const columns = frame.channels.map((_, c) => channelValues(frame, c));
  const stamp = (i: number) => (time === 'dated' ? new Date(timesMs[i]).toISOString() : i / frame.sampleRateHz);
  return table(['time', ...frame.channels].join(), timesMs.length, (i) =>
    [stamp(i), ...columns.map((values) => values[i].toFixed(2))].join(),
  );
}

export function folderOf(files: Record<string, string | Buffer>) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

export async function analyzeJson(...args: string[]): Promise<AnalysisDocument & { findings: { change: number }[] }> {
  return JSON.parse((await runCli(['analyze', '--json', ...args])).stdout);
}

export function sendFiles(service: RunningService, structure: string, ...args: string[]) {
  return runCli(['send', '--url', service.url, '--structure', structure, ...args], { SPANWATCH_TOKEN: ADMIN_TOKEN });
}

/** Waits until a structure's first gauge has at least so many samples, and gives its state. */
export function withSamples(service: RunningService, structure: string, samples: number) {
  return until(async () => {
    const { body } = await service.request('GET', `/structures/${structure}`);
    return body.channels?.[0]?.samples >= samples && body;
  });
}

export function passCsv({ spacingM, positionM, deflectionMm }: Pass) {
  const row = (i: number) => `${(positionM?.[i] ?? i * spacingM).toFixed(5)},${deflectionMm[i].toFixed(4)}`;
  return table('position_m,deflection_mm', deflectionMm.length, row);
}
