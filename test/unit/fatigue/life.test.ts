import { describe, expect, it } from 'vitest';
import { fatigueCsv } from '../../../streams/fatigue/csv.js';
import { reviewFatigue } from '../../../streams/fatigue/tracker.js';
import { type StructureSettingsInput, structureSettings } from '../../../streams/model/settings/index.js';
import { DAY_MS } from '../../../streams/model/time.js';
import { pack } from '../../../streams/state-codec.js';
import { constantCycles, FatigueRig, MPA, START_MS } from '../../support/fatigue.js';

type Fatigue = StructureSettingsInput['fatigue'];

/** A curve on which one cycle of 100 MPa uses a thousandth of the life. */
const SHORT_LIFE = { rangeMpa: 100, cycles: 1000 };

function endurance(rangeMpa: number, fatigue: Fatigue) {
  const { life } = new FatigueRig({ fatigue }).feed(constantCycles(rangeMpa * MPA, 10)).gauge();
  return 10 / (life?.damage ?? Number.NaN);
}

/** One fully monitored day, whose cycles of 100 MPa start and end at zero. */
function feedDay(rig: FatigueRig, day: number, cycles: number, lane: 'live' | 'backfill' = 'live') {
  const readings = constantCycles(100 * MPA, cycles);
  return rig.feed(readings, { atMs: START_MS + day * DAY_MS, rateHz: readings.length / 86_400, lane });
}

function feedDays(rig: FatigueRig, days: number, cycles: number, firstDay = 0) {
  for (let day = firstDay; day < firstDay + days; day++) feedDay(rig, day, cycles);
  return rig;
}

describe('S-N curves', () => {
  it.each<[string, number, Fatigue, number]>([
    ['category 71 above the knee', 100, { category: 71 }, 715_822],
    ['category 71 below the knee', 40, { category: 71 }, 19_130_593],
    ['partial factors', 100 / 1.35 / 1.1, { category: 71, gammaMf: 1.35, gammaFf: 1.1 }, 715_822],
    ['a modulus and a stress factor', 150, { category: 71, modulusGpa: 70, stressFactor: 2 }, 715_822],
    ['an own curve with one slope', 10, { category: { rangeMpa: 100, slope: 4 } }, 2e10],
    ['an own curve with a knee', 25, { category: { rangeMpa: 100, cycles: 1e6, kneeCycles: 8e6 } }, 2.56e8],
  ])('gives the endurance for %s', (_, rangeMpa, fatigue, cycles) => {
    expect(endurance(rangeMpa, fatigue) / cycles).toBeCloseTo(1, 5);
  });

  it('converts AASHTO constants from ksi', () => {
    expect(endurance(100, { category: 'C' }) / 1.44e6).toBeCloseTo(1, 2);
  });

  it('does no damage under the cut-off', () => {
    expect(endurance(25, { category: 71 })).toBe(Infinity);
  });

  it('uses no AASHTO life until one range passes the threshold, and then counts every cycle', () => {
    const rig = new FatigueRig({ fatigue: { category: 'C' } }).feed(constantCycles(60 * MPA, 1000));
    expect(rig.gauge().life).toMatchObject({ belowThreshold: true, used: 0, remaining: undefined });
    expect(rig.feed([70 * MPA, 0]).gauge().life?.used).toBeCloseTo((1000 * 60 ** 3 + 70 ** 3) / 1.442e12, 7);
  });

  it("prefers a gauge's own settings", () => {
    const rig = new FatigueRig({
      fatigue: { category: 160, gammaMf: 2 },
      gauges: { G: { fatigue: { category: 71 } } },
    });
    expect(rig.feed(constantCycles(50 * MPA, 1)).gauge().life?.damage).toBeCloseTo(1 / 715_822, 11);
  });

  it.each([72, 'F', { rangeMpa: 100, kneeCycles: 1e5 }])('refuses the category %j', (category) => {
    expect(structureSettings.safeParse({ fatigue: { category } }).success).toBe(false);
  });

  it('invents no life without a category', () => {
    const report = new FatigueRig().feed(constantCycles(100 * MPA, 4)).report();
    expect(report.lifeUsed).toBeUndefined();
    expect(report.gauges[0]).toMatchObject({
      totalCycles: 4,
      equivalentRangeMpa: expect.closeTo(100),
      life: undefined,
    });
  });

  it('recomputes past damage for a changed category, before and after more data', () => {
    const changed = feedDays(new FatigueRig({ fatigue: { category: 160 } }), 3, 50).configure({
      fatigue: { category: 71 },
    });
    expect(changed.gauge().life?.damage).toBeCloseTo(150 / 715_822, 9);
    expect(feedDay(changed, 3, 50).gauge().life?.damage).toBeCloseTo(200 / 715_822, 9);
  });
});

describe('remaining life', () => {
  it('follows the recent rate, and its range covers the lifetime rate', () => {
    const rig = new FatigueRig({ fatigue: { category: SHORT_LIFE, lifeUsedBefore: 0.4 } });
    const life = feedDays(feedDays(rig, 60, 1), 35, 4, 60).gauge().life;
    expect(life?.used).toBeCloseTo(0.6);
    expect(life?.dailyDamage).toHaveLength(35);
    expect((life?.remaining?.years ?? 0) * 365.25).toBeCloseTo(100, 0);
    expect(life?.remaining?.date).toMatch(/^2026-07-1[89]$/);
    expect((life?.remaining?.minYears ?? 1) * 365.25).toBeLessThan(90);
    expect((life?.remaining?.maxYears ?? 0) * 365.25).toBeGreaterThan(400 / (200 / 95));
  });

  it('gives years but no date for a life beyond the calendar', () => {
    const remaining = feedDays(new FatigueRig({ fatigue: { category: 160 } }), 2, 1).gauge().life?.remaining;
    expect(remaining?.years).toBeGreaterThan(10_000);
    expect(remaining?.date).toBeUndefined();
  });

  it('estimates a gap, and replaces the estimate with data that fills it', () => {
    const rig = feedDay(feedDay(new FatigueRig({ fatigue: { category: SHORT_LIFE } }), 0, 10), 2, 10);
    expect(rig.gauge().unmonitoredShare).toBeCloseTo(1 / 3);
    expect(rig.gauge().life).toMatchObject({
      damage: expect.closeTo(0.02, 6),
      estimatedDamage: expect.closeTo(0.01, 6),
    });
    expect(feedDay(rig, 1, 40, 'backfill').gauge().life).toMatchObject({
      damage: expect.closeTo(0.06, 6),
      estimatedDamage: 0,
    });
  });

  it('takes gaps as idle when told so', () => {
    const rig = new FatigueRig({ fatigue: { category: SHORT_LIFE, idleInGaps: true } });
    const life = feedDay(feedDay(rig, 0, 10), 9, 10).gauge().life;
    expect(life?.estimatedDamage).toBe(0);
    expect((life?.remaining?.years ?? 0) * 365.25).toBeCloseTo(490);
  });

  it('counts neither a faulty spell nor the step to the new zero after it', () => {
    const rig = new FatigueRig().feed([0, 50, 0]).feed([9000, -9000, 9000], { fault: 'spiking' }).feed([800, 850, 800]);
    expect(rig.gauge()).toMatchObject({ cycles: [[50, 2]], unmonitoredShare: expect.closeTo(1 / 3) });
  });

  it('keeps a finite life through months of a dead gauge', () => {
    const rig = feedDays(new FatigueRig({ fatigue: { category: SHORT_LIFE } }), 10, 1);
    const life = rig.feed([Number.NaN], { atMs: START_MS + 100 * DAY_MS, fault: 'missing' }).gauge().life;
    expect(life?.used).toBeCloseTo(0.1);
    expect((life?.remaining?.years ?? 0) * 365.25).toBeCloseTo(900, 0);
  });

  it('folds sixty years into a bounded state and loses no cycle', () => {
    const rig = feedDays(new FatigueRig({ fatigue: { category: 71 } }), 60 * 365, 3);
    feedDay(rig, -400, 3, 'backfill');
    expect(rig.state.gauges.get('G')?.ledger.periods.length).toBeLessThan(35 + 13 + 27);
    expect(pack(rig.state).length).toBeLessThan(8000);
    expect((rig.gauge().life?.damage ?? 0) * 715_822).toBeCloseTo(3 * (60 * 365 + 1), 0);
  });
});

describe('findings and history', () => {
  const timeline = (rig: FatigueRig) =>
    rig.findings.map(
      (finding) =>
        finding.kind === 'fatigue-life' && [finding.limit, finding.active, (finding.atMs - START_MS) / DAY_MS],
    );

  it('alerts once at the limit and once when all is used, across restarts', () => {
    const rig = new FatigueRig({ fatigue: { category: SHORT_LIFE } });
    for (let day = 0; day < 15; day++) feedDay(rig, day, 90).restart();
    expect(timeline(rig)).toEqual([
      [0.8, true, 9],
      [0.8, false, 9],
      [1, true, 12],
    ]);
  });

  it('ends the finding when a corrected category puts life under the limit', () => {
    const rig = feedDay(new FatigueRig({ fatigue: { category: SHORT_LIFE } }), 0, 900).configure({
      fatigue: { category: 71 },
    });
    reviewFatigue(rig.state, rig.context);
    expect(timeline(rig)).toEqual([
      [0.8, true, 1],
      [0.8, false, 1],
    ]);
  });

  it('pages nobody for a minute of data stretched over a year', () => {
    const rig = new FatigueRig({ fatigue: { category: 71 } }).feed(constantCycles(100 * MPA, 30));
    rig.feed([0], { atMs: START_MS + 365 * DAY_MS });
    expect(rig.gauge().life?.estimatedDamage).toBeGreaterThan(1);
    expect(rig.findings).toEqual([]);
  });

  it('writes history at the start and then every ten minutes', () => {
    const rig = new FatigueRig();
    for (let window = 0; window < 240; window++) rig.feed([0, 10, 0, 0, 0]);
    expect(rig.points.map(({ timeMs, fields }) => [(timeMs - START_MS) / 1000, fields.cycles])).toEqual([
      [5, 1],
      [600, 120],
      [1200, 240],
    ]);
  });

  it('changes nothing by reporting or exporting', () => {
    const rig = feedDays(new FatigueRig(), 2, 5).configure({ fatigue: { category: 71 } });
    const before = structuredClone(rig.state);
    fatigueCsv(rig.state, rig.context.settings);
    expect(rig.state).toEqual(before);
  });
});

describe('the CSV export', () => {
  it('has the histograms of each day, with names as text and numbers as numbers', () => {
    const channel = '=SUM(A1,"x")';
    const rig = new FatigueRig().feed([-200, 200, -60, -10, -60, -200], { channel });
    rig.feed([0, -200], { channel, atMs: START_MS + DAY_MS });
    const lines = fatigueCsv(rig.state, rig.context.settings).split('\n');
    const name = `"'=SUM(A1,""x"")"`;
    const [first, second, third] = ['05', '06', '07'].map((day) => `2026-01-${day}T00:00:00.000Z`);
    expect(lines[0]).toBe('\ufeffchannel,from,to,quantity,value,bin_from,bin_to');
    expect(lines).toContain(`${name},${first},2026-01-06T00:00:02.000Z,total_cycles,3,,`);
    expect(lines).toContain(`${name},${second},${third},cycles_by_range_microstrain,1,48,56`);
    expect(lines).toContain(`${name},${second},${third},cycles_by_mean_microstrain,1,-50,-25`);
    expect(lines).toContain(`${name},${first},${second},monitored_s,6,,`);
  });
});
