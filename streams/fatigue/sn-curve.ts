import type { DetailCategory } from '../model/settings/fatigue.js';

/** An S-N curve with up to two slopes. All its ranges are in one unit: MPa, microstrain or kilograms. */
export interface SnCurve {
  kneeRange: number;
  kneeCycles: number;
  slope: number;
  slopeBelowKnee: number;
  /** A smaller range does no damage. */
  cutOffRange: number;
  /** Life is unlimited until one range exceeds this, and then every cycle counts. */
  thresholdRange: number;
}

type CustomCurve = Exclude<DetailCategory, string | number>;

const EN_1993_SHAPE = { cycles: 2e6, slope: 3, kneeCycles: 5e6, slopeBelowKnee: 5, cutOffCycles: 1e8 };

const MPA_PER_KSI = 6.894757;
const AASHTO: Record<Extract<DetailCategory, string>, { constantKsi3: number; thresholdKsi: number }> = {
  A: { constantKsi3: 250e8, thresholdKsi: 24 },
  B: { constantKsi3: 120e8, thresholdKsi: 16 },
  "B'": { constantKsi3: 61e8, thresholdKsi: 12 },
  C: { constantKsi3: 44e8, thresholdKsi: 10 },
  "C'": { constantKsi3: 44e8, thresholdKsi: 12 },
  D: { constantKsi3: 22e8, thresholdKsi: 7 },
  E: { constantKsi3: 11e8, thresholdKsi: 4.5 },
  "E'": { constantKsi3: 3.9e8, thresholdKsi: 2.6 },
};

/** The curve of a detail category, in MPa. */
export function curveOfCategory(category: DetailCategory): SnCurve {
  if (typeof category === 'object') return customCurve(category);
  if (typeof category === 'number') return customCurve({ rangeMpa: category, ...EN_1993_SHAPE });
  const { constantKsi3, thresholdKsi } = AASHTO[category];
  return { ...cubicCurve(MPA_PER_KSI, constantKsi3), thresholdRange: thresholdKsi * MPA_PER_KSI };
}

/** One slope of 3, on which `range` lasts `cycles`. */
export function cubicCurve(range: number, cycles: number): SnCurve {
  return { kneeRange: range, kneeCycles: cycles, slope: 3, slopeBelowKnee: 3, cutOffRange: 0, thresholdRange: 0 };
}

/** The same curve for ranges in another unit, each of which is `unit` of the present one. */
export function inUnitsOf(curve: SnCurve, unit: number): SnCurve {
  return {
    ...curve,
    kneeRange: curve.kneeRange / unit,
    cutOffRange: curve.cutOffRange / unit,
    thresholdRange: curve.thresholdRange / unit,
  };
}

export function sameCurve(a: SnCurve | undefined, b: SnCurve | undefined): boolean {
  if (!a || !b || a === b) return a === b;
  return (Object.keys(a) as (keyof SnCurve)[]).every((key) => a[key] === b[key]);
}

/** Miner's damage for one full cycle: one over the endurance. */
export function cycleDamage(curve: SnCurve, range: number): number {
  if (range < curve.cutOffRange) return 0;
  const slope = range < curve.kneeRange ? curve.slopeBelowKnee : curve.slope;
  return (range / curve.kneeRange) ** slope / curve.kneeCycles;
}

/** The mean damage of cycles spread evenly over a narrow band, of which the cut-off may take a part. */
export function bandDamage(curve: SnCurve, lower: number, upper: number): number {
  if (upper < curve.cutOffRange) return 0;
  if (lower >= curve.cutOffRange) return cycleDamage(curve, (lower + upper) / 2);
  const shareAbove = (upper - curve.cutOffRange) / (upper - lower);
  return shareAbove * cycleDamage(curve, (curve.cutOffRange + upper) / 2);
}

function customCurve(custom: CustomCurve): SnCurve {
  const { rangeMpa, cycles, slope, kneeCycles = cycles, cutOffCycles = Infinity } = custom;
  const slopeBelowKnee = custom.kneeCycles === undefined ? slope : custom.slopeBelowKnee;
  const kneeRange = rangeMpa * (cycles / kneeCycles) ** (1 / slope);
  const cutOffRange = kneeRange * (kneeCycles / cutOffCycles) ** (1 / slopeBelowKnee);
  return { kneeRange, kneeCycles, slope, slopeBelowKnee, cutOffRange, thresholdRange: 0 };
}
