import { describe, expect, it } from 'vitest';
import { fatigueCsv } from '../../../streams/fatigue/csv.js';
import type { StructureSettingsInput } from '../../../streams/model/settings/index.js';
import { LOAD_SOURCES, measureDuty } from '../../support/crane.js';
import { FatigueRig, START_MS } from '../../support/fatigue.js';

const RATE_HZ = 10;
const HOOK = { channel: 'HOOK', rateHz: RATE_HZ };

const hold = (kg: number, seconds: number) => new Array<number>(seconds * RATE_HZ).fill(kg);
const lifts = (...loadsKg: number[]) => [...hold(0, 10), ...loadsKg.flatMap((kg) => [...hold(kg, 20), ...hold(0, 10)])];
const craneWith = (crane: Partial<StructureSettingsInput['crane']> = {}) => ({
  loadChannel: 'HOOK',
  crane: { ratedLoadKg: 1000, ...crane },
});

describe('crane duty', () => {
  it.each(['the load channel', 'six gauges'] as const)('measures a simulated crane from %s', (source) => {
    const duty = measureDuty(1, 12, LOAD_SOURCES[source]);
    expect(duty.lifts).toBeGreaterThan(250);
    expect(Math.abs(duty.liftError)).toBeLessThan(0.01);
    expect(Math.abs(duty.spectrumError)).toBeLessThan(0.05);
    expect(duty.findings).toEqual([]);
  });

  it('says that one gauge on a jib cannot weigh, in place of false overloads', () => {
    const duty = measureDuty(100, 6, LOAD_SOURCES['one gauge']);
    expect(duty.findings).toMatchObject([{ kind: 'sensor-fault', fault: 'follows-reach', active: true }]);
    expect(duty.weighed).toBeLessThan(40);
  });

  it('believes a gauge under a skip that is emptied, and again once loads have stopped growing', () => {
    const rig = new FatigueRig({ crane: { ratedLoadKg: 1000, loadGauges: [{ channel: 'G', kgPerMicrostrain: 1 }] } });
    const repeat = (times: number, ...stagesKg: number[]) => {
      const lift = [...hold(0, 10), ...stagesKg.flatMap((kg) => hold(kg, 10)), ...hold(0, 10)];
      for (let count = 0; count < times; count++) rig.feed(lift, { rateHz: RATE_HZ });
      return rig.restart().findings.map(({ kind, active }) => `${kind} ${active}`);
    };
    expect(repeat(20, 900, 400)).toEqual([]);
    expect(repeat(6, 400, 900)).toEqual(['sensor-fault true']);
    expect(repeat(1, 1200)).toHaveLength(1);
    expect(repeat(45, 500).slice(1)).toEqual(['sensor-fault false']);
    expect(repeat(1, 1200).slice(2)).toEqual(['overload true', 'overload false']);
  });

  it('gives the spectrum and the design working period, and recomputes them for a new rating', () => {
    const design = { cyclesClass: 'U0', spectrumClass: 'Qp3' } as const;
    const rig = new FatigueRig(craneWith({ design, periodUsedBefore: 0.2, earlierDuty: 'unknown' }));
    const report = rig.feed(lifts(500, 500, 1000, 250), HOOK).report();
    expect(report.crane).toMatchObject({
      lifts: 4,
      overloads: 0,
      loadSpectrum: [
        [0.3, 1],
        [0.5, 2],
        [1, 1],
      ],
    });
    const cubes = 2 / 8 + 1 + 1 / 64;
    expect(report.crane?.spectrumFactor).toBeCloseTo(cubes / 4, 9);
    expect(report.lifeUsed).toBeCloseTo(0.3 + cubes / (16_000 * 0.25), 9);
    expect(rig.configure(craneWith({ design, ratedLoadKg: 500 })).report().lifeUsed).toBeCloseTo((8 * cubes) / 4000, 9);
  });

  it('alerts for the design working period', () => {
    const design = { cyclesClass: 'U0', spectrumClass: 'Qp0' } as const;
    const rig = new FatigueRig(craneWith({ design, periodUsedBefore: 0.799, earlierDuty: 'recorded' }));
    expect(rig.feed(hold(0, 60), HOOK).findings).toEqual([]);
    expect(rig.feed([...lifts(1000, 1000), ...hold(0, 600)], HOOK).findings).toMatchObject([
      { kind: 'fatigue-life', channel: undefined, limit: 0.8 },
    ]);
  });

  it('takes a bouncing load as one lift of its own weight', () => {
    const bouncing = hold(1000, 20).map((kg, i) => kg * (1 + 0.3 * Math.exp(-i / 40) * Math.sin(0.6 * i)));
    const { crane } = new FatigueRig(craneWith()).feed([...hold(0, 10), ...bouncing, ...hold(0, 10)], HOOK).report();
    expect(crane).toMatchObject({ lifts: 1, overloads: 0, spectrumFactor: expect.closeTo(1, 1) });
  });

  it('counts lifts under a spreader, in tonnes, with its weight', () => {
    const tonnes = lifts(400, 400, 400).map((kg) => (kg + 200) / 1000);
    const { crane } = new FatigueRig(craneWith({ kgPerLoadUnit: 1000 })).feed(tonnes, HOOK).report();
    expect(crane?.loadSpectrum).toEqual([[0.6, 3]]);
  });

  it('counts a load that hangs for two hours once', () => {
    const readings = [...hold(0, 10), ...hold(800, 7200), ...lifts(200)];
    expect(new FatigueRig(craneWith()).feed(readings, HOOK).report().crane?.loadSpectrum).toEqual([
      [0.2, 1],
      [0.8, 1],
    ]);
  });

  it('finds the zero of a gauge whose record starts under load', () => {
    const loadGauges = [{ channel: 'G', kgPerMicrostrain: -2 }];
    const strain = [...hold(900, 30), ...lifts(500, 500)].map((kg) => 3000 - kg / 2);
    const rig = new FatigueRig({ crane: { ratedLoadKg: 1000, loadGauges } }).feed(strain, { rateHz: RATE_HZ });
    expect(rig.report().crane?.loadSpectrum).toEqual([[0.5, 2]]);
    expect(rig.feed(strain, { rateHz: RATE_HZ, fault: 'noisy' }).report().crane?.lifts).toBe(2);
  });

  it('weighs lifts from one reading every five seconds', () => {
    const readings = lifts(500, 700).filter((_, i) => i % 50 === 0);
    const { crane } = new FatigueRig(craneWith()).feed([...readings, 0, 0], { ...HOOK, rateHz: 0.2 }).report();
    expect(crane?.loadSpectrum).toEqual([
      [0.5, 1],
      [0.7, 1],
    ]);
  });
});

describe('an overload', () => {
  it('is reported while it hangs, then with its full load, under one identity across restarts', () => {
    const rig = new FatigueRig(craneWith()).feed([...hold(0, 10), ...hold(1100, 10)], HOOK).restart();
    expect(rig.findings).toMatchObject([{ kind: 'overload', active: true }]);
    rig.feed(hold(1300, 10), HOOK).restart().feed(hold(0, 10), HOOK);
    const { atMs } = rig.findings[0];
    expect(atMs - START_MS).toBeLessThanOrEqual(13_000);
    expect(rig.findings.slice(1)).toMatchObject([{ atMs, active: false, loadKg: expect.closeTo(1300) }]);
    expect(rig.report().crane).toMatchObject({ lifts: 1, overloads: 1, overloadLog: [{ atMs, ratedLoadKg: 1000 }] });
    expect(fatigueCsv(rig.state, rig.context.settings)).toMatch(/,overload_kg,(1300|1299\.99)/);
  });

  it('is seen when the record starts with it, and when it builds up slowly', () => {
    const filling = hold(0, 1200).map((_, i) => i / 10);
    const rig = new FatigueRig(craneWith()).feed([...hold(1200, 10), ...filling, ...hold(0, 10)], HOOK);
    expect(rig.report().crane).toMatchObject({ lifts: 2, overloads: 2 });
  });

  it('is not raised by one wild reading of the load cell', () => {
    const readings = lifts(900).with(200, 99_999).with(50, 99_999);
    expect(new FatigueRig(craneWith()).feed(readings, HOOK).report().crane).toMatchObject({ lifts: 1, overloads: 0 });
  });

  it('stays counted when the log has dropped it', () => {
    const { crane } = new FatigueRig(craneWith()).feed(lifts(...new Array(120).fill(1200)), HOOK).report();
    expect([crane?.overloads, crane?.overloadLog.length]).toEqual([120, 100]);
  });
});
