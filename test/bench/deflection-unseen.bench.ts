// A second simulator, sharing no code with the first: decks of a few sine waves, which repeat and so mislead alignment.
import { loadNetworks } from '../../src/adapters/models/index.js';
import { createRandom, type Random } from '../../src/simulate/random.js';
import type { Finding } from '../../streams/model/findings/index.js';
import { printTable } from '../support/bench.js';
import { watchSpan } from '../support/deflection.js';

const DECKS = Number(process.argv[2] ?? 80);
const HALF_PAD_M = 0.214;
const MOST_BASELINE_PASSES = 9;
const OUTCOMES = ['Right', 'Set aside', 'Missed', 'Misplaced or missized', 'With a false finding'] as const;

/** With no `rampM` it is a smooth hump. */
interface Pad {
  atM: number;
  sizeMm: number;
  rampM?: number;
}

interface Run {
  pads?: Pad[];
  sagMm?: number;
  reversed?: boolean;
  fromM?: number;
  glitchMm?: (alongM: number) => number;
}

function padHeightMm({ atM, sizeMm, rampM }: Pad, x: number) {
  if (rampM === undefined) return sizeMm * Math.exp(-2 * ((x - atM) / HALF_PAD_M) ** 2);
  return sizeMm * Math.max(0, Math.min(1, (HALF_PAD_M - Math.abs(x - atM)) / (rampM + 1e-9)));
}

function createWavyDeck(random: Random) {
  const { pick, uniform, normal } = random;
  const [spanM, spacingM] = [pick([5, 9.7, 9.7, 9.7, 14]), pick([0.00148, 0.00148, 0.005, 0.02, 0.05])];
  const [camberMm, asymmetry, mmPerK] = [pick([0, 5, 20, 40]), pick([0, 0.05, 0.2]), pick([0.05, 0.2])];
  const [whiteMm, walk, angleWalk] = [pick([0, 0.01, 0.03, 0.08]), pick([0, 0, 0.05, 0.1]), pick([0, 0.03, 0.15])];
  const [count, roughMm, shortestM] = [pick([0, 1, 3, 12]), pick([0.03, 0.15, 0.5]), pick([0.08, 0.3, 1])];
  const waves = Array.from({ length: count }, () => ({
    heightMm: (roughMm * uniform(0.3, 1)) / Math.sqrt(Math.max(1, count / 3)),
    perM: (2 * Math.PI) / (shortestM * uniform(1, 5)),
    phase: uniform(0, 2 * Math.PI),
  }));
  const [startErrorM, hasThermometer] = [pick([0.02, 0.06]), random.chance(0.5)];
  let timeMs = 0;

  function pass({ pads = [], sagMm = 0, reversed, fromM = 0, glitchMm }: Run = {}) {
    const points = Math.floor((spanM - fromM) / spacingM);
    const [offsetM, scale, warmerK] = [uniform(-startErrorM, startErrorM), normal(1, 0.001), uniform(-15, 15)];
    const drift = [normal(0, 1), normal(0, 1.6), normal(0, 0.4)];
    let [slope, wanderMm] = [0, 0];
    const deflectionMm = Float64Array.from({ length: points }, (_, i) => {
      const runM = offsetM + i * spacingM * scale;
      const x = reversed ? spanM - runM : fromM + runM;
      const angle = (Math.PI * x) / spanM;
      slope += normal(0, angleWalk * Math.sqrt(spacingM));
      wanderMm += slope * spacingM + normal(0, walk * Math.sqrt(spacingM));
      return [
        (camberMm - mmPerK * warmerK - sagMm) * Math.sin(angle) + camberMm * asymmetry * Math.sin(2 * angle),
        ...waves.map(({ heightMm, perM, phase }) => heightMm * Math.sin(perM * x + phase)),
        ...pads.map((pad) => padHeightMm(pad, x)),
        ...drift.map((mm, power) => mm * (i / points) ** (power + 1)),
        wanderMm + normal(0, whiteMm) + (glitchMm?.(i * spacingM) ?? 0),
      ].reduce((sum, mm) => sum + mm);
    });
    const positionM = deflectionMm.map((_, i) => fromM + i * spacingM);
    timeMs += 1000;
    return { timeMs, spacingM, positionM, deflectionMm, temperatureC: hasThermometer ? 15 + warmerK : undefined };
  }
  return { spanM, spacingM, pass };
}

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
