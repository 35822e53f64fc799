/**
 * False findings and detection of the deflection stage, with default settings and five baseline passes, beside a
 * matched filter. Arguments: the tables to make (targets, conditions, shapes, long), all by default.
 */
import { loadNetworks } from '../../src/adapters/models/index.js';
import { createDeck, type DeckOptions, type Defect, PAD_LENGTH_M } from '../../src/simulate/fog/index.js';
import { createRandom, type Random } from '../../src/simulate/random.js';
import { align, crop } from '../../streams/deflection/align.js';
import { type Baseline, positionOfCell } from '../../streams/deflection/baseline.js';
import { REFERENCE_PAD } from '../../streams/deflection/noise.js';
import { readPass } from '../../streams/deflection/profile.js';
import { residualOf } from '../../streams/deflection/residual.js';
import { dot, highPass, tabulate } from '../../streams/deflection/series.js';
import { heightAt } from '../../streams/deflection/shapes.js';
import type { Pass } from '../../streams/model/pass.js';
import { pack } from '../../streams/state-codec.js';
import { fastest, printTable } from '../support/bench.js';
import { learnedSpan } from '../support/deflection.js';

interface Found {
  positionM: number;
  sizeMm: number;
}

const networks = await loadNetworks();
const wanted = (table: string) => process.argv.length <= 2 || process.argv.includes(table);
const FILTER_TREND_CELLS = 201;

/** The peak of the aligned, high-passed residual's correlation with the paper's pad. */
function matchedFilter(pass: Pass, baseline: Baseline): Found {
  const read = readPass(pass);
  if ('reason' in read) throw new Error(read.reason);
  const aligned = crop(align(read.profile, baseline), 0, baseline.heightsMm.length);
  const { valuesMm, first } = residualOf(read.profile, aligned, baseline);
  const half = FILTER_TREND_CELLS >> 1;
  const pad = tabulate(5 * half, (i) => heightAt({ ...REFERENCE_PAD, centre: 2.5 * half }, i));
  const template = highPass(pad, FILTER_TREND_CELLS).subarray(1.5 * half, 3.5 * half + 1);
  const padded = new Float64Array(valuesMm.length + 2 * half);
  padded.set(highPass(valuesMm, FILTER_TREND_CELLS), half);
  const sizes = valuesMm.map((_, i) => dot(template, padded, i) / dot(template, template));
  const peak = sizes.reduce((best, size, i) => (Math.abs(size) > Math.abs(sizes[best]) ? i : best), 0);
  return { positionM: positionOfCell(baseline, first + peak), sizeMm: sizes[peak] };
}

function isRight(found: Found, truth: Found) {
  return Math.abs(found.positionM - truth.positionM) <= 0.1 && Math.abs(found.sizeMm / truth.sizeMm - 1) <= 0.3;
}

function anywhere(random: Random, spanM: number, sizeMm: number, lengthM = PAD_LENGTH_M) {
  const positionM = random.uniform(lengthM / 2, spanM - lengthM / 2);
  return { positionM, lengthM, sizeMm: sizeMm * random.pick([-1, 1]) };
}

/** The filter's threshold is the largest that it saw on these very healthy passes, which flatters it. */
function trial(name: string, options: DeckOptions, decks: number, healthyEach: number, padsEach: number) {
  const sizesMm = [2, 0.5, 0.25];
  const counts = { false: 0, bad: 0, ours: [0, 0, 0] };
  const filtered: { truth: Found; found: Found }[][] = [[], [], []];
  let thresholdMm = 0;
  for (let seed = 0; seed < decks; seed++) {
    const { deck, span, run } = learnedSpan(networks, { ...options, seed: `bench/${name}/${seed}` });
    const baseline = span.state.baseline as Baseline;
    const random = createRandom(`places/${name}/${seed}`);
    for (let i = 0; i < healthyEach; i++) {
      const pass = run();
      for (const { kind } of span.judge(pass)) counts[kind === 'bad-pass' ? 'bad' : 'false']++;
      thresholdMm = Math.max(thresholdMm, Math.abs(matchedFilter(pass, baseline).sizeMm));
    }
    for (let i = 0; i < padsEach * sizesMm.length; i++) {
      const truth = anywhere(random, deck.spanM, sizesMm[i % 3]);
      const pass = run({ defects: [{ kind: 'pad', ...truth }] });
      const findings = span.judge(pass);
      const [finding] = findings;
      if (findings.length === 1 && finding.kind === 'deflection' && isRight(finding, truth)) counts.ours[i % 3]++;
      else console.error(name, seed, JSON.stringify(truth), JSON.stringify(findings));
      filtered[i % 3].push({ truth, found: matchedFilter(pass, baseline) });
    }
  }
  const filter = filtered.map(
    (cases) => cases.filter(({ truth, found }) => Math.abs(found.sizeMm) > thresholdMm && isRight(found, truth)).length,
  );
  const pairs = counts.ours.map((ours, i) => `${ours} (${filter[i]})`);
  return [name, decks * healthyEach, counts.false, counts.bad, decks * padsEach, ...pairs, thresholdMm.toFixed(2)];
}

const TRIAL_HEADER = [
  'Decks',
  'Healthy',
  'False',
  'Bad',
  'Pads a size',
  '2 mm',
  '0.5 mm',
  '0.25 mm',
  'Filter limit, mm',
];

if (wanted('targets')) printTable(TRIAL_HEADER, [trial('Default', {}, 20, 50, 5)]);

if (wanted('conditions')) {
  const noiseless = { noiseMm: 0, walkMmPerRootM: 0, angleWalkMradPerRootM: 0 };
  const conditions: Record<string, DeckOptions> = {
    'Featureless and symmetric': { roughnessMm: 0, asymmetry: 0 },
    'No noise': noiseless,
    'Rough, 1 mm': { roughnessMm: 1 },
    'Sharp joints': { jointSpacingM: 3 },
    'White noise, 0.3 mm': { noiseMm: 0.3 },
    'Random walk, 5 times': { walkMmPerRootM: 0.15 },
    'Angle random walk, 20 times': { angleWalkMradPerRootM: 0.4 },
    'Points 50 mm apart': { spacingM: 0.05 },
    'Span of 5 m': { spanM: 5 },
  };
  printTable(
    TRIAL_HEADER,
    Object.entries(conditions).map(([name, options]) => trial(name, options, 2, 10, 5)),
  );
}

if (wanted('shapes')) {
  const { deck, span, run } = learnedSpan(networks, { seed: 'bench/shapes' });
  const random = createRandom('shapes');
  const TRIES = 10;
  const local = (kind: 'pad' | 'bump', lengthM: number, sizeMm: number) =>
    Array.from({ length: TRIES }, () => anywhere(random, deck.spanM, sizeMm, lengthM)).filter((truth) =>
      span
        .judge(run({ defects: [{ kind, ...truth, ...(kind === 'pad' && { rampM: 0.1 * lengthM }) }] }))
        .some((finding) => finding.kind === 'deflection' && isRight(finding, truth)),
    ).length;
  printTable(
    ['Length, m', `Pad, 2 mm (of ${TRIES})`, 'Pad, 0.5 mm', 'Smooth bump, 2 mm', 'Smooth bump, 0.5 mm'],
    [0.1, 0.2, 1, 2].map((lengthM) => [
      lengthM,
      ...(['pad', 'bump'] as const).flatMap((kind) => [2, 0.5].map((sizeMm) => local(kind, lengthM, sizeMm))),
    ]),
  );
  const weakened = (loss: number) => {
    const outcomes = Array.from({ length: TRIES }, () => {
      const defect: Defect = {
        kind: 'stiffness-loss',
        positionM: random.uniform(0.25, 0.75) * deck.spanM,
        lengthM: 0.5,
        loss,
      };
      const findings = span.judge(run({ defects: [defect] }));
      const placed = findings.some(
        (one) => one.kind === 'deflection' && Math.abs(one.positionM - defect.positionM) <= 0.25,
      );
      return [placed, ...['sag', 'bad-pass'].map((kind) => findings.some((one) => one.kind === kind))];
    });
    return [`${100 * loss}%`, ...[0, 1, 2].map((column) => outcomes.filter((row) => row[column]).length)];
  };
  printTable(['Stiffness lost over 0.5 m', `Placed (of ${TRIES})`, 'Sag', 'Bad pass'], [0.2, 0.4, 0.6].map(weakened));
}

if (wanted('long')) {
  const options = { seed: 'bench/long', spanM: 2000, spacingM: 0.01 };
  const learning = fastest(() => learnedSpan(networks, options), 1);
  const { span, run } = learning.result;
  const truth = { positionM: 1234.5, sizeMm: 0.5 };
  const pass = createDeck({ ...options, spacingM: 0.00148 }).pass({
    timeMs: 99,
    temperatureC: 20,
    defects: [{ kind: 'pad', ...truth }],
  });
  const { seconds, result } = fastest(() => span.judge(pass), 1);
  const found = result.map((one) => (one.kind === 'deflection' ? `${one.sizeMm} mm at ${one.positionM} m` : one.kind));
  printTable(
    ['2 km', 'Measured'],
    [
      ['Baseline of five passes, CPU s', learning.seconds.toFixed(1)],
      [`One pass of ${pass.deflectionMm.length} points, CPU s`, seconds.toFixed(1)],
      [`Found, for ${truth.sizeMm} mm at ${truth.positionM} m`, found.join(', ')],
      ['Findings on a healthy pass', span.judge(run({ reversed: true })).length],
      ['Detectable, mm', span.report().detectableMm?.toFixed(2) ?? ''],
      ['State, MB', (pack(span.state).length / 2 ** 20).toFixed(1)],
      ['Peak memory of this process, MB', Math.round(process.resourceUsage().maxRSS / 1024)],
    ],
  );
}
