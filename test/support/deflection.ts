import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  createDeck,
  type DeckOptions,
  type PassOptions,
  REFERENCE_TEMPERATURE_C,
} from '../../src/simulate/fog/index.js';
import { createRandom } from '../../src/simulate/random.js';
import { windowsOf } from '../../streams/deflection/labelled.js';
import type { Networks } from '../../streams/deflection/network.js';
import { createDeflectionStage, type DeflectionInput } from '../../streams/deflection/stage.js';
import type { Finding } from '../../streams/model/findings/index.js';
import type { BaselineAction } from '../../streams/model/messages.js';
import type { Pass } from '../../streams/model/pass.js';
import { type StructureSettingsInput, structureSettings } from '../../streams/model/settings/index.js';
import { drive } from '../../streams/stage.js';
import { passCsv } from './logger-files.js';
import { scratchFolder } from './service.js';

/** The deflection stage for one structure, driven by hand. */
export function watchSpan(networks: Networks, deflection: StructureSettingsInput['deflection'] = {}) {
  const stage = createDeflectionStage(networks);
  const state = stage.initial({
    structure: 'span',
    settings: structureSettings.parse({ deflection }),
    settingsRevision: 0,
  });
  const input = (message: DeflectionInput) => drive(stage.operator(state))(message);
  const findings = (message: DeflectionInput): Finding[] =>
    input(message).flatMap((output) => (output.type === 'finding' ? output.finding : []));
  return {
    state,
    input,
    report: () => stage.report(state),
    send: (pass: Pass) => findings({ type: 'pass', pass }),
    /** The findings of a pass, as if it were the first after the baseline. */
    judge(pass: Pass) {
      Object.assign(state, { defects: [], sag: undefined, suspects: [] });
      return findings({ type: 'pass', pass });
    },
    command: (action: BaselineAction) =>
      input({ type: 'baseline', issued: { id: 'c1', by: 'test', atMs: 0 }, ...action }),
  };
}

/** The paper's passes were run indoors, from one mark. */
export const PAPER_DECK = { seed: 'paper', startOffsetM: 0.005, driftMm: 0.1 };

/** The paper's four classes: intact, and its pad at each quarter point. */
export function paperPasses(passesAClass: number) {
  const deck = createDeck(PAPER_DECK);
  return ['intact', 'damage-1-4', 'damage-1-2', 'damage-3-4'].map((name, quarter) => ({
    name,
    passes: Array.from({ length: passesAClass }, (_, i) =>
      deck.pass({
        timeMs: quarter * passesAClass + i,
        defects: quarter > 0 ? [{ kind: 'pad', positionM: (quarter * deck.spanM) / 4, sizeMm: 2 }] : [],
      }),
    ),
  }));
}

/** A simulated deck, and a stage that has learned it. `run` makes the next pass, an hour later and within ±15 K. */
export function learnedSpan(
  networks: Networks,
  options: DeckOptions,
  deflection?: StructureSettingsInput['deflection'],
) {
  const deck = createDeck(options);
  const span = watchSpan(networks, deflection);
  const weather = createRandom(`weather/${options.seed}`);
  let hours = 0;
  const run = (more: Partial<PassOptions> = {}) =>
    deck.pass({
      timeMs: ++hours * 3_600_000,
      temperatureC: REFERENCE_TEMPERATURE_C + weather.uniform(-15, 15),
      ...more,
    });
  for (let pass = 0; pass < span.state.settings.deflection.baselinePasses; pass++) span.send(run());
  if (!span.state.baseline) throw new Error(`A healthy baseline pass was refused: ${span.state.lastBadPass?.reason}`);
  return { deck, span, run };
}

/** Every window of a series, one after another. */
export function stackWindows(series: Float32Array) {
  return Float32Array.from(windowsOf(series).flatMap((window) => [...window]));
}

export function noiseSeries(points: number) {
  const random = createRandom(points);
  return new Float32Array(points).map(() => random.normal());
}

export function largestDifference(a: Float32Array, b: Float32Array) {
  return a.length === b.length ? a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0) : Number.NaN;
}

/** A folder as `spanwatch train` takes it. */
export function labelledFolder(classes: ReturnType<typeof paperPasses>) {
  const folder = scratchFolder();
  for (const { name, passes } of classes) {
    mkdirSync(join(folder, name));
    for (const pass of passes) writeFileSync(join(folder, name, `${pass.timeMs}.csv`), passCsv(pass));
  }
  return folder;
}
