import { createRandom } from '../../src/simulate/random.js';
import { createStrainSimulator, type StrainSimulatorOptions } from '../../src/simulate/strain/index.js';
import { createWatcher, framesOf, prepareTrial, type Source, TRIALS, type Watcher, withGains } from './cracks.js';

type Layout = Pick<StrainSimulatorOptions, 'seed' | 'gaugeCount'>;
type Places = NonNullable<StrainSimulatorOptions['places']>;

const HOUR_S = 3600;
const RATES = { bridge: 10, crane: 5 };

/** A watcher that closes its own baseline, and then sees the loads confined to `after` for two hours. */
function confined(structure: 'bridge' | 'crane', layout: Layout, before: Places, after: Places) {
  const { baselineS } = TRIALS[structure];
  const places: Places = (timeS) => (timeS < baselineS ? before : after)(timeS);
  const simulator = createStrainSimulator({ structure, ...layout, sampleRateHz: RATES[structure], places });
  return createWatcher().play(simulator, baselineS + 2 * HOUR_S);
}

/** The same loads, taking `factor` times as long. */
function slowed(source: Source, factor: number): Source {
  let originMs: number | undefined;
  return {
    next: (seconds) => {
      const frame = source.next(seconds / factor);
      originMs ??= frame.startMs;
      const startMs = originMs + factor * (frame.startMs - originMs);
      return { ...frame, startMs, sampleRateHz: frame.sampleRateHz / factor };
    },
  };
}

function everyRatioChanged(structure: 'bridge' | 'crane', layout: Layout) {
  const trial = prepareTrial({ structure, ...layout, sampleRateHz: RATES[structure] });
  const random = createRandom(layout.seed);
  const gains = Object.fromEntries(trial.gauges.map(({ name }) => [name, random.uniform(0.7, 1.3)]));
  return trial.restore().feed(withGains(framesOf(trial.future([]), HOUR_S), gains));
}

const everywhere: Places = () => [0, 1];

/** Healthy structures whose loading is not what the baseline saw. None should give a crack. */
export const MOVED_LOADS = {
  'Bridge, one lane closed': (layout) => confined('bridge', layout, everywhere, () => [0, 0.5]),
  'Bridge, a lane that the baseline never saw': (layout) =>
    confined(
      'bridge',
      layout,
      () => [0, 0.5],
      () => [0.5, 1],
    ),
  'Crane, working in one spot that moves hourly': (layout) =>
    confined('crane', layout, everywhere, (timeS) => {
      const from = createRandom(`${layout.seed}/${Math.floor(timeS / HOUR_S)}`).uniform(0, 0.95);
      return [from, from + 0.05];
    }),
  'Crane, beyond the reach that the baseline saw': (layout) => confined('crane', layout, () => [0, 0.6], everywhere),
  'Crane, lifts three times as slow': (layout) =>
    createWatcher().play(
      slowed(createStrainSimulator({ structure: 'crane', ...layout, sampleRateHz: 6 }), 3),
      12 * HOUR_S,
    ),
} satisfies Record<string, (layout: Layout) => Watcher>;

/** A load pattern of the worst kind, which keeps the shape of every signal. With few gauges it is hard to tell from a crack. */
export const RESCALED = {
  'Bridge, every gauge scaled at random by up to 30%': (layout) => everyRatioChanged('bridge', layout),
  'Crane, every gauge scaled at random by up to 30%': (layout) => everyRatioChanged('crane', layout),
} satisfies Record<string, (layout: Layout) => Watcher>;
