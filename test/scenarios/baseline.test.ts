import { describe, expect, it } from 'vitest';
import { createStrainSimulator, type StrainSimulatorOptions } from '../../src/simulate/strain/index.js';
import { pack } from '../../streams/state-codec.js';
import { median } from '../../streams/strain/crack/matrix.js';
import { checkpointOf, createWatcher, framesOf, prepareTrial, withGains } from '../support/cracks.js';

const RIG = { structure: 'rig', seed: 211, gaugeCount: 12, sampleRateHz: 10 } as const;
const rigWith = (options: Partial<StrainSimulatorOptions> = {}) => createStrainSimulator({ ...RIG, ...options });
const rig = prepareTrial(RIG);
const NEW_PATTERN = Object.fromEntries(rig.gauges.map(({ name }, index) => [name, 0.6 + 0.07 * index]));

describe('the baseline', () => {
  it.each([
    ['rig', 3, 5],
    ['bridge', 8, 25],
    ['crane', 30, 150],
  ] as const)('of a %s closes by itself after %d to %d minutes, with rising progress', (structure, least, most) => {
    const [simulator, watcher] = [createStrainSimulator({ structure, seed: 212, sampleRateHz: 10 }), createWatcher()];
    const progress = [0];
    while (watcher.report().baseline.phase === 'learning' && progress.length <= most) {
      expect(watcher.report().status).toBe('unknown');
      progress.push(watcher.play(simulator, 60).report().baseline.progress);
    }
    expect(progress.length).toBeGreaterThan(least);
    expect(progress).toEqual(progress.toSorted((a, b) => a - b));
    expect(watcher.report().baseline).toMatchObject({ phase: 'closed', version: 1, progress: 1 });
  });

  it('that closed early by itself narrows its margins with the calm hours that follow, and then stays as it is', () => {
    const [simulator, watcher] = [
      createStrainSimulator({ structure: 'bridge', seed: 212, sampleRateHz: 10 }),
      createWatcher({ crack: { minChange: 0.005 } }),
    ];
    const [early, mature, late] = [1500, 3 * 3600, 2 * 3600].map((seconds) =>
      watcher.play(simulator, seconds).report(),
    );
    const typical = ({ gauges }: typeof early) => median(gauges.map(({ detectableChange }) => detectableChange ?? 1));
    expect(typical(mature)).toBeLessThan(0.8 * typical(early));
    expect(mature.baseline.version).toBeGreaterThan(1);
    expect(late.baseline).toEqual(mature.baseline);
  });

  it('takes the time that is set, and stays open when an operator opened it', () => {
    const [simulator, watcher] = [rigWith(), createWatcher({ crack: { baselineS: 600 } })];
    expect(watcher.play(simulator, 540).report().baseline.phase).toBe('learning');
    expect(watcher.play(simulator, 120).report().baseline.phase).toBe('closed');
    watcher.command({ action: 'open' });
    expect(watcher.play(simulator, 900).report().baseline).toMatchObject({ phase: 'learning', version: 2 });
  });

  it('does not close on noise, even when told to', () => {
    const watcher = createWatcher().play(rigWith({ loadScale: 0, noiseMicrostrain: 5 }), 1200);
    expect(watcher.command({ action: 'close' }).refused).toContain('Send more data');
    expect(watcher.report().baseline.phase).toBe('learning');
  });

  it('leaves out a gauge that was faulty, and takes it in once it is sound', () => {
    const simulator = rigWith({ events: [{ type: 'fault', gauge: 'SG03', fault: 'stuck', atS: 20, durationS: 400 }] });
    const watcher = createWatcher().play(simulator, 400);
    expect(watcher.report()).toMatchObject({ status: 'no-change', baseline: { version: 1, joining: ['SG03'] } });
    expect(watcher.play(simulator, 900).report().baseline).toMatchObject({ version: 2, joining: [] });
    simulator.inject({ type: 'gain', gauge: 'SG03', change: 0.1 });
    expect(watcher.play(simulator, 90).named()).toEqual(['SG03']);
  });

  it('can be extended with a load pattern that is confirmed healthy', () => {
    const [watcher, future] = [rig.restore(), rig.future([])];
    const playNew = (gains = {}) =>
      watcher.feed(withGains(withGains(framesOf(future, 300), NEW_PATTERN), gains)).report();
    expect(playNew().status).toBe('unknown');
    expect(watcher.command({ action: 'extend', fromMs: 0, toMs: 1 }).refused).toContain('period');
    const outcome = watcher.command({ action: 'extend', fromMs: rig.onsetMs, toMs: rig.onsetMs + 300_000 });
    expect(outcome).toMatchObject({ before: { version: 1 }, after: { version: 2 } });
    expect(playNew().status).toBe('no-change');
    playNew({ SG06: 0.8 });
    expect(watcher.cracks()).toMatchObject([{ channel: 'SG06', baselineVersion: 2 }]);
  });

  it('is not extended during a finding, and is redone after a repair', () => {
    const future = rig.future([{ type: 'gain', gauge: 'SG03', change: -0.2 }]);
    const watcher = rig.restore().play(future, 180);
    expect(watcher.command({ action: 'extend', fromMs: 0, toMs: 2 * rig.onsetMs }).refused).toContain('SG03');
    watcher.command({ action: 'redo' });
    expect(watcher.play(future, 420).report()).toMatchObject({ status: 'no-change', baseline: { version: 2 } });
    expect(watcher.cracks()).toMatchObject([{ channel: 'SG03', active: false }]);
  });

  it('is redone for one replaced gauge, while the others keep their old baseline', () => {
    const future = rig.future([{ type: 'gain', gauge: 'SG03', change: -0.2 }]);
    const watcher = rig.restore().play(future, 180);
    expect(watcher.command({ action: 'redo', channel: 'SG99' }).refused).toContain('SG99');
    watcher.command({ action: 'redo', channel: 'SG03' });
    future.inject({ type: 'gain', gauge: 'SG01', change: 0.012 });
    const { status, baseline, gauges } = watcher.play(future, 600).report();
    expect([status, baseline.joining]).toEqual(['no-change', []]);
    expect(gauges[0].change).toBeCloseTo(0.012, 2);
    expect(gauges[2].change).toBeCloseTo(0, 2);
  });
});

describe('the state', () => {
  it('gives the same findings when restored from a checkpoint after every frame', () => {
    const frames = [...framesOf(rigWith({ events: [{ type: 'crack', gauge: 'SG03', change: 0.2, atS: 400 }] }), 720)];
    let restored = createWatcher();
    const findings = frames.flatMap((frame) => {
      restored = checkpointOf(restored)().feed([frame]);
      return restored.findings;
    });
    expect(findings).toEqual(createWatcher().feed(frames).findings);
    expect(findings[0]).toMatchObject({ kind: 'crack', channel: 'SG03' });
  });

  it('stays under 120 kB for 24 gauges', () => {
    const watcher = createWatcher().play(rigWith({ gaugeCount: 24, sampleRateHz: 5 }), 3 * 3600);
    expect(pack(watcher.state.crack).length).toBeLessThan(120_000);
  });
});
