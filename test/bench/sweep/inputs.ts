import { createDeck } from '../../../src/simulate/fog/index.js';
import { createStrainSimulator } from '../../../src/simulate/strain/index.js';
import { frameOf } from '../../support/frames.js';

export const SIZES = [
  { seconds: 30, spanM: 4, gauges: 4, structures: 10 },
  { seconds: 300, spanM: 20, gauges: 24, structures: 100 },
  { seconds: 3000, spanM: 200, gauges: 240, structures: 1000 },
];
export const ALERTS_A_STRUCTURE = 10;
export const BASELINE_PASSES = 5;
export const SETTINGS = { fatigue: { category: 71 }, strainLimitMicrostrain: 5000 } as const;

const SEED = 7301;

export type Inputs = ReturnType<typeof inputsOf>;

export function inputsOf(size: (typeof SIZES)[number]) {
  const bridge = (frameS: number) => {
    const simulator = createStrainSimulator({
      structure: 'bridge',
      seed: SEED,
      sampleRateHz: 100,
      resolutionMicrostrain: 1 / 64,
    });
    return Array.from({ length: size.seconds / frameS }, () => simulator.next(frameS));
  };
  const events = [{ type: 'gain', gauge: 'SG02', change: -0.3, atS: 3000 } as const];
  const wide = createStrainSimulator({
    structure: 'bridge',
    seed: SEED,
    gaugeCount: size.gauges,
    sampleRateHz: 10,
    events,
  });
  const deck = createDeck({ seed: SEED, spanM: size.spanM });
  const pad = { kind: 'pad', positionM: 0.4 * size.spanM, sizeMm: 1 } as const;
  return {
    ...size,
    /** 24 gauges at 100 Hz, cut in two ways. */
    frames: { '1 s': bridge(1), '30 s': bridge(30) },
    /** An hour of a bridge with `gauges` gauges at 10 Hz, which cracks. */
    wide: Array.from({ length: 60 }, () => wide.next(60)),
    /** A baseline, and then a pad. */
    passes: Array.from({ length: BASELINE_PASSES + 1 }, (_, index) =>
      deck.pass({ timeMs: 1e12 + index * 60_000, defects: index === BASELINE_PASSES ? [pad] : [] }),
    ),
  };
}

/** Ten seconds in which every gauge passes the strain limit. */
export function overstrain(gauges: number) {
  const swing = [0, 2, 4, 6, 4, 2, 0, -2, -1, 0].map((thousands) => 1000 * thousands);
  return frameOf(1e12, 1, Object.fromEntries(Array.from({ length: gauges }, (_, index) => [`G${index}`, swing])));
}
