import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createRandom } from '../../../src/simulate/random.js';
import { createStrainSimulator, type StrainSimulatorOptions } from '../../../src/simulate/strain/index.js';
import { solveTruss } from '../../../src/simulate/strain/stiffness.js';
import { GAUGE_FAULTS } from '../../../streams/model/screened.js';
import { channelValues, type StrainFrame } from '../../../streams/model/strain.js';

const IDEAL = { noiseMicrostrain: 0, temperatureSwingK: 0, driftMicrostrainPerDay: 0 };
const KINDS = ['rig', 'crane', 'bridge'] as const;

function deviation(values: ArrayLike<number>) {
  const list = Array.from(values);
  const mean = list.reduce((sum, value) => sum + value, 0) / list.length;
  return Math.sqrt(list.reduce((sum, value) => sum + (value - mean) ** 2, 0) / list.length);
}

const record = (options: StrainSimulatorOptions, seconds: number) => createStrainSimulator(options).next(seconds);

function changes(options: StrainSimulatorOptions, events: StrainSimulatorOptions['events']) {
  const [before, after] = [[], events].map((some) => record({ ...IDEAL, ...options, events: some }, 200));
  return before.channels.map((_, i) => deviation(channelValues(after, i)) / deviation(channelValues(before, i)) - 1);
}

describe('the stiffness model', () => {
  it('shares a load between three bars as the textbook does', () => {
    const solved = solveTruss(
      {
        nodes: [
          [0, 0, 0],
          [-1, 1, 0],
          [0, 1, 0],
          [1, 1, 0],
        ],
        members: [1, 2, 3].map((to) => ({ name: `${to}`, from: 0, to, areaM2: 1e-3 })),
        gaugeableCount: 3,
        fixedFreedoms: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
      },
      new Map(),
    );
    const middleShare = 1 / (1 + 2 * Math.SQRT1_2 ** 3);
    const [side, middle] = solved.strains([[1, -21_000]]);
    expect(middle).toBeCloseTo(100 * middleShare, 5);
    expect(side).toBeCloseTo(50 * middleShare, 5);
    expect(solved.ownShare(1)).toBeCloseTo(middleShare, 6);
  });
});

describe.each(KINDS)('the simulated %s', (structure) => {
  it('gives the same readings however time is cut', () => {
    const options: StrainSimulatorOptions = {
      structure,
      seed: 3,
      gaugeCount: 8,
      sampleRateHz: 12.5,
      skewMs: 30,
      events: [
        { type: 'crack', gauge: 'SG08', change: -0.2, atS: 10, growS: 2 },
        { type: 'gap', atS: 70, durationS: 3 },
        ...GAUGE_FAULTS.map((fault, i) => ({ type: 'fault' as const, gauge: `SG0${i + 1}`, fault, atS: 31.3 + i })),
      ],
    };
    const columns = (frames: StrainFrame[]) =>
      frames[0].channels.map((_, i) => frames.flatMap((frame) => [...channelValues(frame, i)]));
    const whole = columns([record(options, 100)]);
    fc.assert(
      fc.property(fc.array(fc.integer({ min: 1, max: 799 }), { maxLength: 6 }), (eighths) => {
        const cuts = [0, ...eighths.sort((a, b) => a - b), 800];
        const simulator = createStrainSimulator(options);
        expect(columns(cuts.slice(1).map((cut, i) => simulator.next((cut - cuts[i]) / 8)))).toEqual(whole);
      }),
      { seed: 1, numRuns: 4 },
    );
  });

  it.each([-0.3, 0.15])("sizes a crack by its gauge's change of %f, and sheds load to others", (change) => {
    const found = changes({ structure, seed: 1 }, [{ type: 'crack', gauge: 'SG02', change }]);
    expect(found[1]).toBeCloseTo(change, 6);
    expect(Math.max(...found.toSpliced(1, 1).map(Math.abs))).toBeGreaterThan(0.01);
  });

  it('draws other sections and layouts from other seeds', () => {
    const [first, again, other] = [1, 1, 2].map((seed) => createStrainSimulator({ structure, seed }).gauges);
    expect(again).toEqual(first);
    expect(other).not.toEqual(first);
  });
});

describe('the strain simulator', () => {
  const rig = { structure: 'rig', seed: 1 } as const;

  it('changes only one gauge when it debonds', () => {
    const found = changes(rig, [{ type: 'gain', gauge: 'SG02', change: -0.5 }]);
    expect(found.map((change) => Math.abs(Math.round(change * 1e6)))).toEqual(found.map((_, i) => (i === 1 ? 5e5 : 0)));
  });

  it("moves a severed diagonal's load to the one that crosses it", () => {
    const found = changes(rig, [{ type: 'sever', member: 'F-11' }]);
    expect(found[10]).toBeCloseTo(-1, 4);
    expect(found[11]).toBeGreaterThan(0.5);
  });

  it('grows a crack from its start to its full size', () => {
    const frame = record(
      { ...rig, ...IDEAL, events: [{ type: 'crack', gauge: 'SG03', change: 0.2, atS: 5, growS: 500 }] },
      520,
    );
    const cycleAt = (timeS: number) => deviation(channelValues(frame, 2).subarray(timeS * 80, (timeS + 5) * 80));
    expect(cycleAt(255) / cycleAt(0)).toBeCloseTo(1.1, 4);
    expect(cycleAt(510) / cycleAt(0)).toBeCloseTo(1.2, 4);
  });

  it('treats an event injected at run time as one scheduled for then', () => {
    const event = { type: 'crack', gauge: 'F-6', change: -0.1 } as const;
    const [live, planned] = [[], [{ ...event, atS: 7 }]].map((events) => createStrainSimulator({ ...rig, events }));
    for (const simulator of [live, planned]) simulator.next(7);
    live.inject(event);
    expect(live.next(1)).toEqual(planned.next(1));
    expect(live.truth.events).toEqual(planned.truth.events);
  });

  it('delays the second logger by the skew', () => {
    const [level, skewed] = [0, 25].map((skewMs) => record({ ...rig, ...IDEAL, skewMs }, 2));
    expect(channelValues(skewed, 0)).toEqual(channelValues(level, 0));
    expect(channelValues(skewed, 23)[50]).toBeCloseTo(channelValues(level, 23)[52], 9);
  });

  it('adds white noise that no two gauges share', () => {
    const frame = record({ ...rig, ...IDEAL, noiseMicrostrain: 2, loadScale: 0 }, 300);
    const [a, b] = [channelValues(frame, 0), channelValues(frame, 1)];
    expect(Math.abs(deviation(a) - 2)).toBeLessThan(0.65);
    expect(deviation(a.subarray(1).map((value, i) => value - a[i])) / deviation(a)).toBeCloseTo(Math.SQRT2, 1);
    expect(deviation(a.map((value, i) => value - b[i])) / Math.hypot(deviation(a), deviation(b))).toBeCloseTo(1, 1);
  });

  it('reports the lifts that the hook channel carries', () => {
    const crane = createStrainSimulator({ structure: 'crane', seed: 4, gaugeCount: 2, loadChannel: 'HOOK' });
    const hookKg = channelValues(crane.next(3600), 2);
    const lifts = crane.truth.lifts.filter(({ endS }) => endS < 3590);
    expect(lifts.length).toBeGreaterThan(10);
    for (const { endS, loadKg } of lifts) {
      expect(Math.abs(hookKg[Math.round((endS - 5) * 10)] - loadKg)).toBeLessThan(50);
      expect(Math.abs(hookKg[Math.round((endS + 2) * 10)])).toBeLessThan(30);
    }
  });

  it('takes 256 gauges on a bridge, each on its own member', () => {
    const { gauges } = createStrainSimulator({ structure: 'bridge', seed: 1, gaugeCount: 256 });
    expect(new Set(gauges.map(({ member }) => member)).size).toBe(256);
  });

  it.each<[Partial<StrainSimulatorOptions>, RegExp]>([
    [{ gaugeCount: 25 }, /Use 1 to 24/],
    [{ loadChannel: 'HOOK' }, /has no hook/],
    [{ events: [{ type: 'crack', gauge: 'SG99', change: 0.1 }] }, /no gauge "SG99"/],
    [{ events: [{ type: 'crack', gauge: 'SG03', change: 50 }] }, /No crack in F-3/],
    [{ events: [{ type: 'sever', member: 'keel' }] }, /no member "keel"/],
  ])('refuses %j', (options, message) => {
    expect(() => createStrainSimulator({ ...rig, ...options })).toThrow(message);
  });
});

describe('the random source', () => {
  it('forks the same way whatever was drawn before', () => {
    const [fresh, used] = [createRandom(5), createRandom(5)];
    used.uniform();
    expect(used.fork('a').uniform()).toBe(fresh.fork('a').uniform());
    expect(fresh.fork('b').uniform()).not.toBe(fresh.fork('a').uniform());
  });

  it('draws normals of the size asked for', () => {
    const random = createRandom(1);
    expect(deviation(Array.from({ length: 20_000 }, () => random.normal(7, 2)))).toBeCloseTo(2, 1);
  });
});
