import { describe, expect, it } from 'vitest';
import { loadNetworks } from '../../../src/adapters/models/index.js';
import { createDeck, type DeckOptions, type Defect, type Glitch } from '../../../src/simulate/fog/index.js';
import { createRandom } from '../../../src/simulate/random.js';
import { RESIDUAL_CLASSES, WINDOW_POINTS } from '../../../streams/deflection/network.js';
import type { Finding } from '../../../streams/model/findings/index.js';
import type { Pass } from '../../../streams/model/pass.js';
import { learnedSpan, watchSpan } from '../../support/deflection.js';
import { createWavyDeck } from '../../support/wavy-deck.js';

const networks = await loadNetworks();
const { span, run } = learnedSpan(networks, { seed: 'detection' });
const pad = (positionM: number, sizeMm: number) => ({ kind: 'pad', positionM, sizeMm }) as const;

function expectDefects(findings: Finding[], truths: { positionM: number; sizeMm: number }[]) {
  expect(findings.map(({ kind }) => kind)).toEqual(truths.map(() => 'deflection'));
  truths.forEach((truth, i) => {
    const { positionM, sizeMm } = findings[i] as Finding & typeof truth;
    expect(Math.abs(positionM - truth.positionM)).toBeLessThan(0.1);
    expect(Math.abs(sizeMm / truth.sizeMm - 1)).toBeLessThan(0.3);
  });
}

describe('local defects', () => {
  it.each<[string, (Defect & { positionM: number; sizeMm: number })[]]>([
    ['nothing on a healthy pass', []],
    ['a dip of 0.25 mm', [pad(3.3, -0.25)]],
    ['a pad with sharp edges', [{ ...pad(6, 0.5), rampM: 0 }]],
    ['a smooth bump', [{ kind: 'bump', positionM: 5, sizeMm: 0.5 }]],
    ['a long pad', [{ ...pad(5, 2), lengthM: 1.5 }]],
    ['pads at both ends', [pad(0.3, 2), pad(9.4, 0.5)]],
    ['two pads close together, and no dip between them', [pad(4, 2), pad(4.9, 2)]],
    ['a small pad beside a huge one', [pad(2, 40), pad(4, 0.5)]],
  ])('finds %s', (_, defects) => expectDefects(span.judge(run({ defects })), defects));

  it("describes the paper's pad", () => {
    const [finding] = span.judge({ ...run({ defects: [pad(7.275, 2)] }), source: 'pass-6.csv' });
    expect(finding).toMatchObject({
      nearestQuarter: '3/4',
      known: false,
      file: 'pass-6.csv',
      mirrorPositionM: undefined,
    });
    expect(finding).toMatchObject({ lengthM: expect.closeTo(0.428, 1), confidence: expect.closeTo(1, 1) });
  });

  it('reports no defect that the CNN does not see', () => {
    const intact = (series: Float32Array) =>
      new Float32Array((series.length - WINDOW_POINTS + 1) * RESIDUAL_CLASSES.length).map((_, i) =>
        Number(i % 4 === 0),
      );
    const blind = learnedSpan({ ...networks, residual: { scan: intact } }, { seed: 'detection' });
    expect(blind.span.judge(blind.run({ defects: [pad(3, 2)] }))).toEqual([]);
  });

  it('places a loss of stiffness', () => {
    const findings = span.judge(run({ defects: [{ kind: 'stiffness-loss', positionM: 4, lengthM: 0.5, loss: 0.6 }] }));
    expect(findings[0]).toMatchObject({ kind: 'deflection', positionM: expect.closeTo(4, 0.5) });
  });
});

describe('alignment', () => {
  const defects = [pad(6.5, 0.5)];

  it.each([{ reversed: true }, { fromM: 3.1, toM: 8 }, { reversed: true, fromM: 4, toM: 9 }])('places %j', (how) =>
    expectDefects(span.judge(run({ defects, ...how })), defects),
  );

  it('takes uneven and falling positions, with a short hole', () => {
    const pass = run({ defects });
    const kept = [...pass.deflectionMm.keys()].filter((i) => (i * i) % 7 < 2 && (i < 2000 || i > 2100)).reverse();
    const positionM = Float64Array.from(kept, (i) => i * pass.spacingM);
    expectDefects(
      span.judge({ ...pass, positionM, deflectionMm: Float64Array.from(kept, (i) => pass.deflectionMm[i]) }),
      defects,
    );
  });

  it.each<DeckOptions>([
    { roughnessMm: 0 },
    { roughnessMm: 1 },
    { jointSpacingM: 2 },
    { spacingM: 0.05 },
    { noiseMm: 0, walkMmPerRootM: 0, angleWalkMradPerRootM: 0 },
    { spanM: 40, spacingM: 0.01, odometerError: 0.002 },
  ])('is quiet and finds a pad in either direction on %j', (options) => {
    const other = learnedSpan(networks, { ...options, seed: 'decks' });
    expect(other.span.judge(other.run({ reversed: true }))).toEqual([]);
    expectDefects(other.span.judge(other.run({ reversed: true, defects })), defects);
  });

  it('follows the odometer along a long span, however high its camber', () => {
    const deck = createDeck({ seed: 'long', spanM: 100, spacingM: 0.01, odometerError: 0.002 });
    const arched = (timeMs: number): Pass => {
      const pass = deck.pass({ timeMs });
      return { ...pass, deflectionMm: pass.deflectionMm.map((mm, i) => mm + i * (2 - i / 5000)) };
    };
    const long = watchSpan(networks, { baselinePasses: 2 });
    expect([1, 2, 3].map(arched).flatMap(long.send)).toEqual([]);
    expect(long.report().detectableMm).toBeLessThan(0.15);
  });

  it('gives the mirrored place too on a deck that shows no direction', () => {
    const plain = learnedSpan(networks, { seed: 'plain', roughnessMm: 0, asymmetry: 0 });
    const [finding] = plain.span.judge(plain.run({ reversed: true, defects }));
    expect(finding).toMatchObject({ positionM: expect.closeTo(3.2, 0.5), mirrorPositionM: expect.closeTo(6.5, 0.5) });
  });

  it('does not slide a defect off a deck whose surface repeats', () => {
    const deck = createDeck({ seed: 'ribs', roughnessMm: 0, asymmetry: 0, startOffsetM: 0, odometerError: 0 });
    const ribbed = (timeMs: number, withDefects: Defect[] = []): Pass => {
      const pass = deck.pass({ timeMs, defects: withDefects });
      return { ...pass, deflectionMm: pass.deflectionMm.map((mm, i) => mm + 0.3 * Math.sin(i / 60)) };
    };
    const ribs = watchSpan(networks);
    for (let timeMs = 0; timeMs < 5; timeMs++) ribs.send(ribbed(timeMs));
    expectDefects(ribs.judge(ribbed(5, [pad(1, 2)])), [pad(1, 2)]);
  });
});

describe('bad passes', () => {
  it.each<[Glitch, RegExp]>([
    [{ kind: 'step', atM: 4, sizeMm: 2 }, /a step of/],
    [{ kind: 'spike', atM: 4, sizeMm: 20 }, /a spike of/],
    [{ kind: 'turn', atM: 4, sizeMrad: 5 }, /a sudden turn of/],
    [{ kind: 'freeze', atM: 4, lengthM: 0.5 }, /missing or frozen/],
  ])('takes %j for no damage', (glitch, reason) => {
    expect(span.judge(run({ glitches: [glitch] }))).toMatchObject([
      { kind: 'bad-pass', reason: expect.stringMatching(reason) },
    ]);
  });

  it('takes the arms of a sharp turn on a smooth deck for neither humps nor sag', () => {
    const deck = createWavyDeck(createRandom('wavy/25'));
    const smooth = watchSpan(networks);
    for (let pass = 0; pass < 5; pass++) smooth.send(deck.pass());
    for (const atM of [5.4, 5.6, 5.8]) {
      const findings = smooth.judge(deck.pass({ glitchMm: (alongM) => 5 * Math.max(0, alongM - atM) }));
      expect(findings.map(({ kind }) => kind)).toEqual(['bad-pass']);
    }
  });

  it('draws a pad at its full height, and no dip beside it', () => {
    span.judge(run({ defects: [pad(4, 2)] }));
    const drawnMm = span.report().curves?.residualMm ?? [];
    expect(Math.max(...drawnMm)).toBeGreaterThan(1.9);
    expect(Math.min(...drawnMm)).toBeGreaterThan(-0.15);
  });

  it('takes a step that comes back at the same place for damage', () => {
    const glitches: Glitch[] = [{ kind: 'step', atM: 4, sizeMm: -1 }];
    expect(span.judge(run({ glitches }))).toMatchObject([{ kind: 'bad-pass' }]);
    expectDefects(span.send(run({ glitches })), [pad(4, -1)]);
  });

  it('still reports a clean pad far from a glitch', () => {
    const findings = span.judge(run({ defects: [pad(8, 2)], glitches: [{ kind: 'step', atM: 2, sizeMm: 2 }] }));
    expect(findings.map(({ kind }) => kind)).toEqual(['deflection', 'bad-pass']);
  });

  it.each<[string, () => Pass]>([
    ['another deck', () => createDeck({ seed: 'another' }).pass({ timeMs: 1 })],
    ['a trolley far noisier than before', () => createDeck({ seed: 'detection', noiseMm: 3 }).pass({ timeMs: 1 })],
    ['one metre', () => run({ toM: 1 })],
    ['ten kilometres', () => ({ ...run(), spacingM: 1.5 })],
    ['no readings', () => ({ ...run(), deflectionMm: new Float64Array(100).fill(Number.NaN) })],
    [
      'positions that turn back',
      () => ({ ...run(), positionM: run().deflectionMm.map((_, i) => 5 * Math.sin(i / 3000)) }),
    ],
  ])('sets aside %s', (_, pass) => expect(span.judge(pass())).toMatchObject([{ kind: 'bad-pass' }]));
});

describe('sag', () => {
  const sag = (depthMm: number): Defect[] => [{ kind: 'sag', depthMm }];

  it('is corrected for temperature, and is no local defect', () => {
    expect(span.judge(run({ temperatureC: 35 }))).toEqual([]);
    const findings = span.judge(run({ temperatureC: 0, defects: sag(6) }));
    expect(findings).toMatchObject([
      { kind: 'sag', sizeMm: expect.closeTo(-6, -0.3), positionM: expect.closeTo(4.85, -0.3) },
    ]);
    expect(span.report().sagTrend.at(-1)).toMatchObject({ corrected: true });
  });

  it('leaves the status unknown when the baseline is too short to give it a limit', () => {
    const short = watchSpan(networks, { baselinePasses: 2 });
    for (let pass = 0; pass < 3; pass++) short.send(run({}));
    expect(short.report()).toMatchObject({ status: 'no-change', unjudgedSag: undefined });
    expect(short.send(run({ defects: sag(20) }))).toEqual([]);
    expect(short.report()).toMatchObject({ status: 'unknown', unjudgedSag: expect.stringContaining('sagLimitMm') });
  });

  it('has a limit above the seasons when there is no thermometer', () => {
    expect(span.judge({ ...run({ temperatureC: 45 }), temperatureC: undefined })).toEqual([]);
    expect(span.judge({ ...run({ defects: sag(20) }), temperatureC: undefined })).toMatchObject([{ kind: 'sag' }]);
  });
});
