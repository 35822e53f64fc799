// The detector on decks and defects of a kind that its network was not trained on. An argument sets the decks.
import { loadNetworks } from '../../src/adapters/models/index.js';
import { createRandom, type Random } from '../../src/simulate/random.js';
import type { Finding } from '../../streams/model/findings/index.js';
import { printTable } from '../support/bench.js';
import { watchSpan } from '../support/deflection.js';
import { createWavyDeck, type Pad, type Run } from '../support/wavy-deck.js';

const DECKS = Number(process.argv[2] ?? 80);
const MOST_BASELINE_PASSES = 9;
const OUTCOMES = ['Right', 'Set aside', 'Missed', 'Misplaced or missized', 'With a false finding'] as const;

function runsOn({ spanM, spacingM }: ReturnType<typeof createWavyDeck>, { pick, uniform }: Random): [string, Run][] {
  const pad = (sizeMm: number, atM = uniform(0.3, spanM - 0.3)) => ({
    atM,
    sizeMm: sizeMm * pick([-1, 1]),
    rampM: pick([0, 0.03, 0.08, undefined]),
  });
  const [firstM, glitchM] = [uniform(0.5, spanM - 2.5), uniform(1, spanM - 1)];
  const glitches = [
    (x: number) => (x > glitchM ? 3 : 0),
    (x: number) => 5 * Math.max(0, x - glitchM),
    (x: number) => (Math.abs(x - glitchM) < spacingM / 2 ? 20 : 0),
  ];
  return [
    ...[{}, {}, { reversed: true }, { fromM: 0.3 * spanM }].map((run): [string, Run] => ['Healthy', run]),
    ...glitches.map((glitchMm): [string, Run] => ['A gyro glitch', { glitchMm }]),
    ...[2, 0.5, 0.25].map((sizeMm): [string, Run] => [`${sizeMm} mm`, { pads: [pad(sizeMm)] }]),
    ['1 mm, run backwards', { reversed: true, pads: [pad(1)] }],
    ['1 mm, in a partial pass', { fromM: 0.3 * spanM, pads: [pad(1, uniform(0.4, 0.9) * spanM)] }],
    ['0.5 or 2 mm, at an end', { pads: [pad(pick([0.5, 2]), pick([0.25, spanM - 0.25]))] }],
    ['Two, 0.7 to 2 m apart', { pads: [pad(2, firstM), pad(pick([0.5, 2]), firstM + uniform(0.7, 2))] }],
    ['A sag of span / 667', { sagMm: 1.5 * spanM }],
  ];
}

function outcomeOf({ pads = [], sagMm, glitchMm }: Run, findings: Finding[]): (typeof OUTCOMES)[number] {
  const defects = findings.filter((finding) => finding.kind === 'deflection');
  const has = (kind: Finding['kind']) => findings.some((finding) => finding.kind === kind);
  if (defects.length > pads.length || (has('sag') && !sagMm)) return 'With a false finding';
  if (has('bad-pass')) return glitchMm ? 'Right' : 'Set aside';
  if (defects.length < pads.length || (sagMm && !has('sag')) || glitchMm) return 'Missed';
  const isFound = ({ atM, sizeMm }: Pad) =>
    defects.some(
      (found) =>
        Math.abs(found.sizeMm / sizeMm - 1) < 0.3 &&
        [found.positionM, found.mirrorPositionM].some((placeM = Number.NaN) => Math.abs(placeM - atM) < 0.1),
    );
  return pads.every(isFound) ? 'Right' : 'Misplaced or missized';
}

const networks = await loadNetworks();
const tally = new Map<string, number[]>();
for (let seed = 0; seed < DECKS; seed++) {
  const random = createRandom(`wavy/${seed}`);
  const deck = createWavyDeck(random);
  const span = watchSpan(networks);
  while (!span.state.baseline && span.state.passes < MOST_BASELINE_PASSES) span.send(deck.pass());
  for (const [name, run] of runsOn(deck, random)) {
    const counts = tally.get(name) ?? OUTCOMES.map(() => 0);
    counts[OUTCOMES.indexOf(outcomeOf(run, span.judge(deck.pass(run))))]++;
    tally.set(name, counts);
  }
}
printTable(
  [`Passes over ${DECKS} decks`, ...OUTCOMES],
  Array.from(tally, ([name, counts]) => [name, ...counts]),
);
