import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadNetworks } from '../../../src/adapters/models/index.js';
import { createDeck, type PassOptions } from '../../../src/simulate/fog/index.js';
import { tabulate } from '../../../streams/deflection/series.js';
import { createDeflectionStage, type DeflectionState } from '../../../streams/deflection/stage.js';
import { MOST_BASELINE_PASSES } from '../../../streams/model/settings/deflection.js';
import { drive } from '../../../streams/stage.js';
import { pack, unpack } from '../../../streams/state-codec.js';
import { learnedSpan, watchSpan } from '../../support/deflection.js';

const networks = await loadNetworks();
const options = { seed: 'stage', spanM: 5, spacingM: 0.005 };
const deck = createDeck(options);
const padded: Partial<PassOptions> = { defects: [{ kind: 'pad', positionM: 2, sizeMm: 1 }] };

describe('the baseline', () => {
  it('is unknown until a pass has been judged against it', () => {
    const span = watchSpan(networks);
    const statuses = [1, 2, 3, 4, 5, 6].map((timeMs) => {
      span.send(deck.pass({ timeMs }));
      return span.report().status;
    });
    expect(statuses).toEqual([...Array(5).fill('unknown'), 'no-change']);
    expect(span.report()).toMatchObject({ baseline: { closed: true, version: 1, progress: 1 }, lastPassMs: 6 });
  });

  it.each<Partial<PassOptions>>([padded, { glitches: [{ kind: 'step', atM: 1, sizeMm: 3 }] }, { toM: 3 }])(
    'leaves out a first pass with %j, and waits for another',
    (flaw) => {
      const span = watchSpan(networks);
      const findings = [1, 2, 3, 4, 5].flatMap((timeMs) => span.send(deck.pass({ timeMs, ...(timeMs === 1 && flaw) })));
      expect(findings).toMatchObject([{ kind: 'bad-pass', atMs: 1 }]);
      expect(span.report().baseline).toMatchObject({ closed: false, passes: 4 });
    },
  );

  it.each([1, 2, MOST_BASELINE_PASSES + 2])('held open takes %i passes until it is closed', (passes) => {
    const span = watchSpan(networks);
    span.command({ action: 'open' });
    for (let timeMs = 0; timeMs < passes; timeMs++) span.send(deck.pass({ timeMs }));
    const after = { closed: true, passes: Math.min(passes, MOST_BASELINE_PASSES) };
    expect(span.command({ action: 'close' })).toMatchObject([{ entry: { id: 'c1', action: 'baseline.close', after } }]);
    expect(span.send(deck.pass({ timeMs: 100 }))).toEqual([]);
    expect(span.send(deck.pass({ timeMs: 101, ...padded }))).toMatchObject([{ kind: 'deflection' }]);
  });

  it('refuses what it cannot do, and changes nothing', () => {
    const { span } = learnedSpan(networks, options);
    const refused = [{ entry: { refused: expect.any(String) } }];
    expect(span.command({ action: 'close' })).toMatchObject(refused);
    expect(span.command({ action: 'redo', channel: 'SG01' })).toMatchObject(refused);
    expect(span.command({ action: 'extend', fromMs: 0, toMs: 1 })).toMatchObject(refused);
    expect(span.report().baseline.closed).toBe(true);
  });

  it('ends its findings when it is redone, and then accepts the repaired deck', () => {
    const { span, run } = learnedSpan(networks, options);
    span.send(run(padded));
    expect(span.command({ action: 'redo' })).toMatchObject([{ finding: { active: false } }, { type: 'audit' }]);
    expect([1, 2, 3, 4, 5, 6].flatMap(() => span.send(run(padded)))).toEqual([]);
    expect(span.report()).toMatchObject({ status: 'no-change', baseline: { version: 2 } });
  });
});

describe('a defect', () => {
  it('is new once, known afterwards, and ends after three passes without it', () => {
    const { span, run } = learnedSpan(networks, options);
    const [first] = span.send(run(padded));
    const identity = { subject: first.subject, atMs: first.atMs };
    expect(first).toMatchObject({ known: false });
    expect(span.send({ ...run(padded), source: 'b.csv' })).toMatchObject([{ ...identity, known: true, file: 'b.csv' }]);
    expect([run(), run({ fromM: 2.6 }), run()].flatMap(span.send)).toEqual([]);
    expect(span.report().status).toBe('change');
    expect(span.send(run())).toMatchObject([{ ...identity, active: false }]);
    expect(span.report().status).toBe('no-change');
  });

  it('counts a repeated pass once, and is not ended by older passes', () => {
    const { span, run } = learnedSpan(networks, options);
    const older = [run(), run(), run(), run(padded)];
    const newest = run(padded);
    const [first] = span.send(newest);
    expect(span.input({ type: 'pass', pass: structuredClone(newest) })).toEqual([]);
    expect(older.flatMap(span.send)).toMatchObject([{ active: true, known: true, updatedMs: first.updatedMs + 1 }]);
    expect(span.report()).toMatchObject({ passes: 10, lastPassMs: newest.timeMs, curves: { timeMs: newest.timeMs } });
  });

  it('is still reported when the named model is missing', () => {
    const { span, run } = learnedSpan(networks, options, { model: 'no-such-model.json' });
    expect(span.send(run(padded))).toMatchObject([{ kind: 'deflection' }]);
    expect(span.report().modelError).toContain('no-such-model.json');
  });
});

it('gives the same output when restored from a checkpoint before every pass', () => {
  const stage = createDeflectionStage(networks);
  const step: Partial<PassOptions> = { glitches: [{ kind: 'step', atM: 4, sizeMm: 2 }] };
  const sag: Partial<PassOptions> = { defects: [{ kind: 'sag', depthMm: 9 }] };
  const passes = [{}, {}, {}, {}, {}, padded, step, step, sag, padded].map((more, timeMs) =>
    deck.pass({ timeMs, ...more }),
  );
  const straight = watchSpan(networks);
  let state = watchSpan(networks).state;
  for (const pass of [...passes, passes[5]]) {
    state = unpack<DeflectionState>(pack(state));
    expect(drive(stage.operator(state))({ type: 'pass', pass })).toEqual(straight.input({ type: 'pass', pass }));
  }
  expect(stage.report(state)).toEqual(straight.report());
  expect(straight.report().defects).toHaveLength(2);
});

it('survives any passes, and gives only finite sizes and places', () => {
  const anyPass = fc.record({
    lengthM: fc.constantFrom(2.01, 2.4, 3, 6),
    spacingM: fc.constantFrom(0.01, 0.1, 0.5),
    shape: fc.constantFrom<(i: number) => number>(
      () => 0,
      (i) => i,
      (i) => 1e5 * Math.sin(i * i),
      (i) => Math.floor(i / 7),
    ),
  });
  fc.assert(
    fc.property(fc.array(anyPass, { minLength: 5, maxLength: 5 }), (passes) => {
      const span = watchSpan(networks, { baselinePasses: 3 });
      for (const [timeMs, { lengthM, spacingM, shape }] of passes.entries()) {
        const deflectionMm = tabulate(Math.ceil(lengthM / spacingM) + 1, shape);
        const numbers = span
          .send({ timeMs, spacingM, deflectionMm })
          .flatMap(Object.values)
          .filter((value) => typeof value === 'number');
        expect(numbers.filter((value) => !Number.isFinite(value))).toEqual([]);
      }
    }),
    { seed: 1, numRuns: 15 },
  );
});
