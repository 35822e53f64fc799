import { describe, expect, it } from 'vitest';
import { createStrainSimulator } from '../../../src/simulate/strain/index.js';
import { channelValues, type StrainFrame } from '../../../streams/model/strain.js';
import { createScreening, windowsOf } from '../../support/health.js';

const RATE_HZ = 20;

/** Spoils a bridge's readings, and measures how far the first gauge's screened ones are from before and after. */
function screenSpoilt(spoil: (first: Float64Array, frame: StrainFrame) => void) {
  const frame = createStrainSimulator({ structure: 'bridge', seed: 5, gaugeCount: 8 }).next(900);
  const spoilt = channelValues(frame, 0);
  const clean = spoilt.slice();
  spoil(spoilt, frame);
  const screening = createScreening();
  const screened = windowsOf(frame).flatMap((window) => [...screening.screen(window).series[0].values]);
  const distance = (to: Float64Array) =>
    screened.reduce((most, value, i) => Math.max(most, Math.abs(value - to[i])), 0);
  return { ...screening, fromClean: distance(clean), fromSpoilt: distance(spoilt) };
}

function add(values: Float64Array, size: number, from: number, to = values.length) {
  for (let sample = from; sample < to; sample++) values[sample] += size;
}

describe('repair', () => {
  it.each([
    ['the first reading', 0, 1],
    ['the second reading', 1, 1],
    ["a window's last reading", 999, 1],
    ["a window's first reading", 1000, 1],
    ['three readings across two windows', 999, 3],
    ['the middle of a window', 4321, 2],
  ])('takes a spike out of %s, with no finding', (_, from, length) => {
    const { fromClean, findings, setAside } = screenSpoilt((first) => add(first, -900, from, from + length));
    expect(fromClean).toBeLessThan(8);
    expect({ findings, setAside }).toEqual({ findings: [], setAside: 0 });
  });

  it('takes out a jump, and reports it once the gauge is seen to respond as before', () => {
    const { fromClean, faults } = screenSpoilt((first) => add(first, 250, 400 * RATE_HZ + 7));
    expect(fromClean).toBeLessThan(8);
    expect(faults()).toEqual(['SG01 offset-jump']);
  });

  it.each([
    ['at once if it goes back', -250, ['SG01 offset-jump']],
    ['not yet if it goes further, as a growing crack could', 250, []],
  ])('reports a second jump %s', (_, second, expected) => {
    const { faults } = screenSpoilt((first) => {
      add(first, 250, 891 * RATE_HZ);
      add(first, second, 897 * RATE_HZ);
    });
    expect(faults()).toEqual(expected);
  });

  it.each([
    ['an impact', 1],
    ['a dropped load', 5000],
  ])('passes %s that another gauge feels too, even faintly', (_, length) => {
    const { fromSpoilt, findings } = screenSpoilt((first, frame) => {
      add(first, 900, 4321, 4321 + length);
      add(channelValues(frame, 1), -60, 4322, 4322 + length);
    });
    expect({ fromSpoilt, findings }).toEqual({ fromSpoilt: 0, findings: [] });
  });

  it('keeps the height of a quick lift that only one gauge feels', () => {
    const { fromClean, findings } = screenSpoilt((first) => {
      for (let step = 0; step < 4; step++) add(first, 100, 4321 + step);
    });
    expect(fromClean).toBeCloseTo(400, 6);
    expect(findings).toEqual([]);
  });

  it('hands on healthy readings without copying them', () => {
    const [window] = windowsOf(createStrainSimulator({ structure: 'rig', seed: 1 }).next(5));
    expect(createScreening().screen(window).series[0].values).toBe(window.series[0].values);
  });
});
