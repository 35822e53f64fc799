// The quick form of test/bench/cracks.bench.ts.
import { describe, expect, it } from 'vitest';
import { createRandom } from '../../src/simulate/random.js';
import { createStrainSimulator, RIG_CRACK_PLACES } from '../../src/simulate/strain/index.js';
import { GAUGE_FAULTS } from '../../streams/model/screened.js';
import { pairAccuracies, plotPair } from '../../streams/strain/crack/evidence.js';
import { reportEvidence } from '../../streams/strain/crack/index.js';
import {
  createWatcher,
  framesOf,
  harshConditions,
  prepareTrial,
  sampled,
  sightedGauges,
  type Watcher,
  withGains,
  withWander,
} from '../support/cracks.js';
import { MOVED_LOADS, RESCALED } from '../support/moved-loads.js';

const rig = prepareTrial({ structure: 'rig', seed: 201, sampleRateHz: 20 });
const bridge = prepareTrial({ structure: 'bridge', seed: 202, sampleRateHz: 10 });
const crane = prepareTrial({ structure: 'crane', seed: 203, sampleRateHz: 5 });
const trials = { rig, bridge, crane };

describe('a crack', () => {
  it.each(RIG_CRACK_PLACES)("of 5% at the paper's place %s is named within a minute", (place) => {
    const gauge = rig.gauges.find(({ member }) => member === place);
    expect(rig.run([{ type: 'crack', gauge: place, change: 0.05 }]).named()).toEqual([gauge?.name]);
  });

  it.each([
    ['rig', -0.05, 15],
    ['bridge', -0.1, 240],
    ['crane', -0.2, 600],
  ] as const)('on the %s is named with its size of %d and its onset', (structure, change, onsetErrorS) => {
    const trial = trials[structure];
    for (const gauge of sightedGauges(trial, -2 * change).slice(0, 3)) {
      const watcher = trial.run([{ type: 'gain', gauge, change }]);
      expect(watcher.cracks()).toMatchObject([{ channel: gauge, active: true, severed: false }]);
      const [crack] = watcher.cracks();
      expect(crack.change / change).toBeCloseTo(1, 0.5);
      expect(Math.abs(crack.onsetMs - trial.onsetMs)).toBeLessThan(1000 * onsetErrorS);
      expect(watcher.report().status).toBe('change');
    }
  });

  it.each(['F-2', 'F-5'])("that sheds 20% of the load of the rig's chord %s is named", (place) => {
    const gauge = rig.gauges.find(({ member }) => member === place);
    expect(rig.run([{ type: 'crack', gauge: place, change: -0.2 }]).named()).toEqual([gauge?.name]);
  });

  it('is named among six gauges', () => {
    const trial = prepareTrial({ structure: 'bridge', seed: 209, gaugeCount: 6, sampleRateHz: 10 });
    const [gauge] = sightedGauges(trial, 0.2);
    expect(trial.run([{ type: 'gain', gauge, change: -0.2 }]).named()).toEqual([gauge]);
  });

  it('among four gauges lists the twin that precedents cannot tell it from', () => {
    const trial = prepareTrial({ structure: 'crane', seed: 11, gaugeCount: 4 });
    const [{ channel, alternatives = [] }] = trial.run([{ type: 'gain', gauge: 'SG02', change: 0.2 }]).cracks();
    expect(alternatives).not.toEqual([]);
    expect([channel, ...alternatives]).toContain('SG02');
  });

  it('on an outer jib member, which its virtual partner cannot predict, is named and scored', () => {
    const { name = '' } = crane.gauges.find(({ member }) => member === 'left falling diagonal 9') ?? {};
    const scoreOf = (watcher: Watcher) => watcher.report().gauges.find(({ channel }) => channel === name);
    expect(scoreOf(crane.run([], 60))).toMatchObject({ change: null, detectableChange: expect.closeTo(0.1, 1) });
    const watcher = crane.run([{ type: 'gain', gauge: name, change: -0.2 }], 3600);
    expect(watcher.named()).toEqual([name]);
    expect(scoreOf(watcher)?.change).toBeCloseTo(-0.2, 1);
  });

  it('lists the neighbours that took its load, where a debonded gauge has none', () => {
    const neighboursOf = (type: 'crack' | 'gain') =>
      rig
        .run([{ type, gauge: 'F-6', change: 0.2 }])
        .cracks()
        .map(({ neighbours }) => neighbours.length);
    expect(neighboursOf('gain')).toEqual([0]);
    expect(neighboursOf('crack')).toEqual([expect.toSatisfy((count: number) => count > 1)]);
  });

  it.each([
    ['rig', 0],
    ['rig', 300],
    ['bridge', 0],
    ['bridge', 1200],
  ] as const)('and a second one on the %s, %d s later, give two findings', (structure, atS) => {
    const [first, second] = sightedGauges(trials[structure], 0.08);
    const watcher = trials[structure].run(
      [
        { type: 'gain', gauge: first, change: -0.2 },
        { type: 'gain', gauge: second, change: 0.15, atS },
      ],
      2400,
    );
    expect(watcher.named().sort()).toEqual([first, second].sort());
  });

  it('that grows over weeks is not learned away, and its finding grows with it', () => {
    const [gauge] = sightedGauges(bridge, 0.08);
    const future = bridge.future([{ type: 'crack', gauge, change: 0.15, growS: 14 * 86_400 }]);
    const watcher = bridge
      .restore()
      .feed(sampled(future, 21 * 86_400, 120, 8 * 3600))
      .flush();
    expect(watcher.named()).toEqual([gauge]);
    expect(watcher.cracks()[0].change).toBeGreaterThan(0.11);
    expect(watcher.report().baseline.version).toBe(1);
  });

  it('ends when the response returns', () => {
    const watcher = rig.run(
      [
        { type: 'gain', gauge: 'SG05', change: -0.2 },
        { type: 'gain', gauge: 'SG05', change: 0.25, atS: 120 },
      ],
      600,
    );
    expect(watcher.cracks()).toMatchObject([{ channel: 'SG05', active: false }]);
    expect(watcher.report().status).toBe('no-change');
  });

  it('needs the accuracy that is set for the structure, or for its gauge', () => {
    const namedWith = (settings: object) =>
      prepareTrial({ structure: 'rig', seed: 201, sampleRateHz: 20 }, settings)
        .run([{ type: 'gain', gauge: 'SG01', change: 0.05 }])
        .named();
    expect(namedWith({ crack: { accuracy: 0.98 } })).toEqual([]);
    expect(namedWith({ crack: { accuracy: 0.98 }, gauges: { SG01: { crack: { accuracy: 0.8 } } } })).toEqual(['SG01']);
  });

  it('shows in the pairs of its gauge, and in no others', () => {
    const watcher = rig.run([{ type: 'gain', gauge: 'SG01', change: 0.1 }], 120);
    const evidence = reportEvidence(watcher.state.crack, watcher.state.settings);
    if (!evidence) throw new Error('The baseline did not close.');
    const [cracked, ...others] = pairAccuracies(evidence);
    expect(Math.min(...cracked.slice(1))).toBeGreaterThan(0.7);
    expect(Math.max(...others.flatMap((row) => row.slice(1)))).toBeLessThan(0.7);
    for (const plot of [plotPair(evidence, 0, 1), evidence.virtual[0]]) {
      const sides = (points: number[][] = []) => [...new Set(points.map(([x, y]) => y > x * (plot?.slope ?? 0)))];
      expect([sides(plot?.baseline), sides(plot?.current)]).toEqual([[false], [true]]);
    }
  });
});

describe('a change below minChange on a rig', () => {
  const step = { type: 'gain', gauge: 'SG01', change: -0.015 } as const;

  it('is named if it is sudden, even after the gains have wandered, and ends when it goes', () => {
    const future = rig.future([
      { ...step, atS: 1800 },
      { ...step, change: 0.015, atS: 1920 },
    ]);
    const watcher = rig.restore().feed(withWander(framesOf(future, 2700)));
    expect(watcher.cracks()).toMatchObject([{ channel: 'SG01', active: false }]);
    expect(Math.abs(watcher.cracks()[0].onsetMs - rig.onsetMs - 1_800_000)).toBeLessThan(30_000);
  });

  it('is no crack if it is slow', () => {
    expect(rig.run([{ ...step, type: 'crack', change: 0.015, growS: 1200 }], 1800).named()).toEqual([]);
  });

  it('is no crack if it came during a gap', () => {
    const gap = { type: 'gap', durationS: 20 } as const;
    expect(rig.run([gap, { ...step, atS: 10 }], 600).named()).toEqual([]);
  });
});

describe('a severed member', () => {
  const diagonal = (gauged: boolean) =>
    bridge.members.filter((name) => {
      const crossing = name.replace('rising', 'falling');
      const hasGauge = (member: string) => bridge.gauges.some((gauge) => gauge.member === member);
      return name.includes('rising') && hasGauge(crossing) && hasGauge(name) === gauged;
    })[0];

  it('with a gauge is named as severed', () => {
    const member = diagonal(true);
    const channel = bridge.gauges.find((gauge) => gauge.member === member)?.name;
    expect(bridge.run([{ type: 'sever', member }]).cracks()).toMatchObject([
      { channel, severed: true, change: expect.closeTo(-1, 1) },
    ]);
  });

  it('without one is shown by a neighbour', () => {
    const watcher = bridge.run([{ type: 'sever', member: diagonal(false) }], 3600);
    expect(watcher.cracks()).toHaveLength(1);
    expect(watcher.report().status).toBe('change');
  });

  it('that few lifts have reached gives unknown, and says which gauges moved', () => {
    const trial = prepareTrial({ structure: 'crane', seed: 7016 });
    expect(trial.run([{ type: 'sever', member: 'SG20' }]).report()).toMatchObject({
      status: 'unknown',
      reason: expect.stringContaining('SG11'),
    });
  });
});

describe('no crack is found', () => {
  it.each(['bridge', 'crane'] as const)(
    'on a healthy %s, with ±25 K, loads of 0.6 to 1.5 times and skewed loggers',
    (structure) => {
      const trial = prepareTrial({ ...harshConditions(structure, 204, 0.5, 7200), sampleRateHz: 10, skewMs: 10 });
      const [watcher, future] = [trial.restore(), trial.future([])];
      const statuses = Array.from({ length: 5 }, () => watcher.play(future, 7200).report().status);
      expect(watcher.named()).toEqual([]);
      expect(statuses).toEqual(Array(5).fill('no-change'));
    },
  );

  it('on a jib whose lifts go further out than any in the baseline', () => {
    const trial = prepareTrial(harshConditions('crane', 7, 1, 7200));
    expect(
      trial
        .restore()
        .play(trial.future([]), 9 * 3600)
        .named(),
    ).toEqual([]);
  });

  it.each(Object.entries(MOVED_LOADS))('when the loading moves: %s', (_, run) => {
    const watcher = run({ seed: 209, gaugeCount: 12 });
    expect(watcher.report().baseline.phase).toBe('closed');
    expect(watcher.named()).toEqual([]);
  });

  it.each(Object.entries(RESCALED))('on at least three of four layouts of six gauges: %s', (_, run) => {
    const fooled = [209, 210, 211, 212].filter((seed) => run({ seed, gaugeCount: 6 }).named().length > 0);
    expect(fooled.length).toBeLessThanOrEqual(1);
  });

  it('after a gap, and an idle structure is unknown', () => {
    const trial = prepareTrial({
      structure: 'rig',
      seed: 205,
      sampleRateHz: 10,
      loadScale: (timeS) => Number(timeS < 900),
    });
    const [watcher, future] = [trial.restore(), trial.future([{ type: 'gap', durationS: 200 }])];
    expect(watcher.play(future, 600).report().status).toBe('no-change');
    expect(watcher.play(future, 2400).report()).toMatchObject({
      status: 'unknown',
      judged: true,
      reason: expect.stringContaining('too little loading'),
    });
    expect(watcher.named()).toEqual([]);
  });

  it.each(['rig', 'bridge'] as const)('under a load pattern that the %s never saw, which is unknown', (structure) => {
    const [trial, random] = [trials[structure], createRandom(1)];
    const pattern = Object.fromEntries(trial.gauges.map(({ name }) => [name, random.uniform(0.5, 1.5)]));
    const watcher = trial.restore().feed(withGains(framesOf(trial.future([]), 1800), pattern));
    expect(watcher.named()).toEqual([]);
    expect(watcher.report()).toMatchObject({
      status: 'unknown',
      judged: false,
      reason: expect.stringContaining('never saw'),
    });
  });

  it.each(GAUGE_FAULTS)('on a gauge that is %s, and a crack elsewhere still is', (fault) => {
    for (const trial of [rig, bridge]) {
      const [cracked, faulty] = sightedGauges(trial, 0.08);
      const watcher = trial.run(
        [
          { type: 'fault', gauge: faulty, fault },
          { type: 'gain', gauge: cracked, change: -0.2 },
        ],
        trial === rig ? 120 : 900,
      );
      expect(watcher.named()).toEqual([cracked]);
      expect(watcher.faulty()).toContain(faulty);
    }
  });
});

describe('a gauge near the tip of a jib', () => {
  const options = { structure: 'crane', seed: 9003 } as const;

  it('is reported once it is dead and lifts have gone out to it', () => {
    const watcher = prepareTrial(options).run([{ type: 'fault', gauge: 'SG24', fault: 'dead' }], 2 * 3600);
    expect(watcher.findings).toMatchObject([{ kind: 'sensor-fault', channel: 'SG24', fault: 'dead' }]);
  });

  it('is not taken for dead through hours of lifts that stop short of it', () => {
    const trial = prepareTrial({ ...options, places: (timeS) => [0, timeS < 7200 ? 1 : 0.6] });
    const watcher = trial.run([], 4 * 3600);
    expect(watcher.state.lanes.live.health.gauges.get('SG24')?.silence?.windows).toBeGreaterThan(200);
    expect(watcher.findings).toEqual([]);
  });

  it('is not taken for dead when it alone is out of reach for a day and a half', () => {
    const places = (timeS: number): [number, number] => [0, timeS < 14_400 ? 1 : 0.754];
    const simulator = createStrainSimulator({ structure: 'crane', seed: 28, gaugeCount: 12, sampleRateHz: 5, places });
    expect(createWatcher().play(simulator, 40 * 3600).findings).toEqual([]);
  });
});

describe('the range of structures', () => {
  it.each([
    [3, 1],
    [4, 1000],
  ])('takes in a rig of %d gauges at %d Hz', (gaugeCount, sampleRateHz) => {
    const trial = prepareTrial({ structure: 'rig', seed: 206, gaugeCount, sampleRateHz });
    expect(trial.run([]).report().status).toBe('no-change');
    expect(trial.run([{ type: 'gain', gauge: 'SG02', change: -0.2 }]).named()).toEqual(['SG02']);
  });

  it.each(['SG01', 'SG02'])('takes in two gauges, with %s changed, and says that either may be the one', (gauge) => {
    const trial = prepareTrial({ structure: 'rig', seed: 206, gaugeCount: 2, sampleRateHz: 10 });
    const cracks = trial.run([{ type: 'gain', gauge, change: -0.2 }]).cracks();
    expect(cracks).toMatchObject([{ channel: gauge, alternatives: [gauge === 'SG01' ? 'SG02' : 'SG01'] }]);
  });

  it('takes in 256 gauges', () => {
    const events = [{ type: 'gain', gauge: 'SG100', change: -0.2, atS: 1260 } as const];
    const simulator = createStrainSimulator({
      structure: 'bridge',
      seed: 207,
      gaugeCount: 256,
      sampleRateHz: 5,
      events,
    });
    expect(createWatcher().learn(framesOf(simulator, 1200)).play(simulator, 600).named()).toEqual(['SG100']);
  });

  it('leaves one gauge unknown', () => {
    const watcher = createWatcher().play(createStrainSimulator({ structure: 'rig', seed: 208, gaugeCount: 1 }), 600);
    expect(watcher.report()).toMatchObject({
      status: 'unknown',
      judged: false,
      reason: expect.stringContaining('two'),
    });
  });
});
