import { expect, it } from 'vitest';
import { createRandom } from '../../src/simulate/random.js';
import { HOUR_MS } from '../../streams/model/time.js';
import { checkpointOf, framesOf, prepareTrial, type Watcher, withGains } from '../support/cracks.js';

const bridge = prepareTrial({ structure: 'bridge', seed: 202, sampleRateHz: 5 });
const random = createRandom(1);
const pattern = Object.fromEntries(bridge.gauges.map(({ name }) => [name, random.uniform(0.5, 1.5)]));
const spellsOf = ({ findings }: Watcher) => findings.filter(({ kind }) => kind === 'unexplained');

/** A bridge on which every gauge has changed, for a time that is just short of being reported. */
function changedEverywhere() {
  const future = bridge.future([]);
  const watcher = bridge.restore().play(future, 1800);
  const sinceMs = watcher.state.crack.latestMs;
  const changed = (seconds: number) => withGains(framesOf(future, seconds), pattern);
  watcher.feed(changed(3.9 * 3600));
  return { future, changed, sinceMs, watcher };
}

it('reports a change that no member explains once, after four hours and across a restart, and ends with it', () => {
  const { future, changed, sinceMs, watcher: before } = changedEverywhere();
  expect(spellsOf(before)).toEqual([]);
  const watcher = checkpointOf(before)().feed(changed(3600));
  expect(spellsOf(watcher)).toMatchObject([{ active: true }]);
  const [{ onsetMs, atMs }] = spellsOf(watcher);
  expect(Math.abs(onsetMs - sinceMs)).toBeLessThan(HOUR_MS / 6);
  expect(atMs - onsetMs).toBeGreaterThanOrEqual(4 * HOUR_MS);

  watcher.play(future, 2 * 3600);
  expect(spellsOf(watcher)).toMatchObject([{ active: true }, { active: false, atMs }]);
  expect(watcher.report().status).toBe('no-change');
  expect([...before.named(), ...watcher.named()]).toEqual([]);
});

it('ends the report when the baseline is redone, but not when a command is refused', () => {
  const { changed, watcher } = changedEverywhere();
  watcher.feed(changed(3600));
  expect(watcher.command({ action: 'close' }).refused).toBeDefined();
  expect(spellsOf(watcher)).toMatchObject([{ active: true }]);
  watcher.command({ action: 'redo' });
  expect(spellsOf(watcher)).toMatchObject([{ active: true }, { active: false }]);
});

it('does not add up short spells with sound hours between them', () => {
  const [watcher, future] = [bridge.restore(), bridge.future([])];
  for (let day = 0; day < 3; day++) watcher.feed(withGains(framesOf(future, 2 * 3600), pattern)).play(future, 2 * 3600);
  expect(watcher.state.crack.phase.watch?.steps.doubted).toBeGreaterThan(300);
  expect(spellsOf(watcher)).toEqual([]);
});
