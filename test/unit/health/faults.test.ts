import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createRandom } from '../../../src/simulate/random.js';
import { createStrainSimulator, type StrainSimulatorOptions } from '../../../src/simulate/strain/index.js';
import { GAUGE_FAULTS, type GaugeFault } from '../../../streams/model/screened.js';
import { pack, unpack } from '../../../streams/state-codec.js';
import { gaugeFault } from '../../../streams/strain/health/screen.js';
import { createScreening, frameOf, screenAll, simulatedWindows, windowsOf } from '../../support/health.js';

const faultAt = (fault: GaugeFault, atS: number, durationS?: number, gauge = 'SG03') =>
  ({ type: 'fault', gauge, fault, atS, durationS }) as const;
const simulate = (options: Partial<StrainSimulatorOptions>, seconds: number) =>
  simulatedWindows(
    createStrainSimulator({ structure: 'bridge', seed: 1, startMs: 0, gaugeCount: 12, ...options }),
    seconds,
  );

describe.each(GAUGE_FAULTS)('a %s gauge', (fault) => {
  it.each([
    ['rig', 0, 120],
    ['rig', 62, 180],
    ['bridge', 0, 600],
    ['bridge', 602, 1000],
    ['crane', 7202, 9000],
  ] as const)('on the %s from %i s is one finding', (structure, atS, seconds) => {
    const screening = screenAll(simulate({ structure, events: [faultAt(fault, atS)] }, seconds));
    expect(screening.faults()).toEqual([`SG03 ${fault}`]);
    expect(screening.findings[0].atMs).toBeGreaterThan(atS * 1000);
    expect(gaugeFault(screening.state, 'SG03')).toBe(fault);
    expect(gaugeFault(screening.state, 'SG04')).toBeUndefined();
  });

  it('is used again soon after it recovers, and its finding then ends', () => {
    const screening = createScreening();
    const setAside = [...simulate({ structure: 'rig', sampleRateHz: 20, events: [faultAt(fault, 100, 150)] }, 700)]
      .map(screening.screen)
      .filter(({ series }) => series[2].fault);
    expect(screening.findings.map(({ active }) => active)).toEqual([true, false]);
    expect(screening.faults()).toEqual([`SG03 ${fault}`]);
    expect(setAside.at(-1)?.endMs).toBeLessThan(320_000);
    expect(gaugeFault(screening.state, 'SG03')).toBeUndefined();
  });
});

describe('gauge health', () => {
  it.each(['stuck', 'dead', 'missing', 'noisy', 'saturated'] as const)('sets a %s gauge aside at once', (fault) => {
    const windows = [...simulate({ structure: 'rig', events: [faultAt(fault, 60)] }, 100)].map(
      createScreening().screen,
    );
    expect(windows.map(({ series }) => series[2].fault)).toEqual(windows.map((_, i) => (i < 12 ? undefined : fault)));
  });

  it('names every fault when all are present from the first sample', () => {
    const events = GAUGE_FAULTS.map((fault, i) => faultAt(fault, 0, undefined, `SG0${i + 1}`));
    const found = screenAll(simulate({ gaugeCount: 24, events }, 900)).faults();
    expect(found.sort()).toEqual(events.map(({ gauge, fault }) => `${gauge} ${fault}`));
  });

  it.each([
    { gaugeCount: 256, sampleRateHz: 20 },
    { gaugeCount: 3, sampleRateHz: 1000 },
    { gaugeCount: 3, sampleRateHz: 1 },
  ])('finds a stuck gauge with %j', (options) => {
    expect(screenAll(simulate({ ...options, events: [faultAt('stuck', 0)] }, 200)).faults()).toEqual(['SG03 stuck']);
  });

  it('makes one finding of an intermittent fault, and stops clearing it', () => {
    const events = Array.from({ length: 10 }, (_, i) => faultAt('stuck', 100 + 600 * i, 60));
    const screening = screenAll(simulate({ gaugeCount: 4, events }, 6000));
    expect(screening.faults()).toEqual(['SG03 stuck']);
    expect(screening.findings.map(({ active }) => active)).toEqual([true, false, true]);
  });

  it('raises nothing for a dropout shorter than the on-delay, or a gap in every gauge', () => {
    const events = [faultAt('missing', 50, 10), { type: 'gap', atS: 100, durationS: 400 } as const];
    expect(screenAll(simulate({ events }, 600)).findings).toEqual([]);
  });

  it.each(['stuck', 'spiking'] as const)('finds a lone gauge that is %s', (fault) => {
    const events = [faultAt(fault, 200, undefined, 'SG01')];
    expect(screenAll(simulate({ gaugeCount: 1, events }, 400)).faults()).toEqual([`SG01 ${fault}`]);
  });

  it.each([
    [0, 'dead'],
    [32_767, 'saturated'],
  ])('calls a gauge held at %i %s', (held, fault) => {
    const random = createRandom(1);
    const gauges = [() => random.normal(), () => random.normal(), () => held];
    expect(screenAll(windowsOf(frameOf(60, 50, gauges))).faults()).toEqual([`G3 ${fault}`]);
  });

  it('finds a crane gauge whose level falls to zero, with too few others to place the load', () => {
    const events = [faultAt('dead', 650, undefined, 'SG01')];
    expect(screenAll(simulate({ structure: 'crane', gaugeCount: 3, events }, 1500)).faults()).toEqual(['SG01 dead']);
  });

  it('gives the same output through a checkpoint at any window, and leaves its input alone', () => {
    const events = GAUGE_FAULTS.map((fault, i) => faultAt(fault, 60 + 7 * i, 150, `SG0${i + 1}`));
    const windows = [...simulate({ events }, 300)];
    const untouched = Buffer.from(pack(windows));
    const run = (cuts: number[]) => {
      const screening = createScreening();
      const screened = windows.map((window, index) => {
        if (cuts.includes(index)) screening.state = unpack(pack(screening.state));
        return screening.screen(window);
      });
      return Buffer.from(pack([screened, screening.findings]));
    };
    const whole = run([]);
    const cuts = fc.array(fc.nat(windows.length), { minLength: 10, maxLength: 40 });
    fc.assert(
      fc.property(cuts, (some) => run(some).equals(whole)),
      { seed: 1, numRuns: 8 },
    );
    expect(untouched.equals(pack(windows))).toBe(true);
  });
});
