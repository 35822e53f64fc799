import { describe, expect, it } from 'vitest';
import { createWatcher } from '../support/cracks.js';
import { fastRig, girderBridge, towerCrane } from '../support/other-structures.js';

const HOUR_S = 3600;

describe('after a short baseline', () => {
  it.each([
    ['vehicles that wander across their lanes', girderBridge, 370],
    ['vehicles that all move one edge girder', girderBridge, 394],
    ['lifts that stop short of the outer jib', towerCrane, 34],
    ['more of those lifts', towerCrane, 227],
  ])('%s give no crack', (_, create, seed) => {
    const watcher = createWatcher().play(create(seed), 4 * HOUR_S);
    expect([watcher.report().baseline.phase, watcher.named()]).toEqual(['closed', []]);
  });

  it.each([
    ['girder bridge', girderBridge, 394],
    ['tower crane', towerCrane, 34],
  ])('a crack on such a %s is named', (_, create, seed) => {
    const structure = create(seed);
    const watcher = createWatcher().play(structure, 4 * HOUR_S);
    structure.gains[5] = 0.7;
    expect(watcher.play(structure, HOUR_S).named()).toEqual(['G6']);
  });
});

it.each([
  [227, 6, 1.2],
  [360, 10, 0.8],
  [432, 10, 0.8],
])('a lift that stops short of a gauge beside a crack severs nothing (seed %d)', (seed, cracked, gain) => {
  const crane = towerCrane(seed);
  const watcher = createWatcher().play(crane, 2.5 * HOUR_S);
  crane.gains[cracked] = gain;
  expect(watcher.play(crane, 2700).cracks()).toMatchObject([{ channel: crane.channels[cracked], severed: false }]);
});

describe('a girder bridge', () => {
  it.each([
    ['transports', 36],
    ['transports', 45],
    ['transports', 78],
    ['opening', 39],
    ['opening', 40],
    ['opening', 160],
  ] as const)('has no crack under rare loads (%s, seed %d)', (upset, seed) => {
    const watcher = createWatcher().play(girderBridge(seed, upset), 4 * HOUR_S);
    expect([watcher.report().baseline.phase, watcher.named()]).toEqual(['closed', []]);
  });

  it.each([1, 2, 3])('shows a crack while a queue lasts (seed %d)', (seed) => {
    const bridge = girderBridge(seed, 'queue');
    const watcher = createWatcher().play(bridge, 7500);
    bridge.gains[1] = 0.5;
    expect(watcher.play(bridge, HOUR_S).named()).toEqual(['G2']);
  });

  it('shows a crack between transports', () => {
    const bridge = girderBridge(45, 'transports');
    const watcher = createWatcher().play(bridge, 4 * HOUR_S);
    bridge.gains[1] = 0.8;
    expect(watcher.play(bridge, HOUR_S).named()).toEqual(['G2']);
  });

  it.each([
    ['queue', 5],
    ['queue', 6],
    ['queue', 11],
    ['wind', 8],
    ['wind', 16],
  ] as const)('has no crack in a %s (seed %d), and is judged again afterwards', (upset, seed) => {
    const watcher = createWatcher().play(girderBridge(seed, upset), 5 * HOUR_S);
    expect([watcher.named(), watcher.report().status]).toEqual([[], 'no-change']);
  });
});

describe('a fast rig', () => {
  it.each([
    [5, 100],
    [10, 50],
    [30, 100],
    [50, 500],
  ])('at %d Hz, logged at %d Hz, is quiet and then shows 5% within a minute', (cycleHz, sampleRateHz) => {
    const rig = fastRig(3, cycleHz, sampleRateHz);
    // At 5 Hz this is long enough for the cycles to drift through the logger's tenths of a second.
    const watcher = createWatcher().play(rig, cycleHz === 5 ? 1200 : 330);
    expect([watcher.findings, watcher.report().status]).toEqual([[], 'no-change']);
    rig.gains[2] = 1.05;
    expect(watcher.play(rig, 60).flush().named()).toEqual(['G3']);
  });
});
