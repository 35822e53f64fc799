import { z } from 'zod';
import { LIMITS } from '../limits.js';

const positive = z.number().positive();
const slope = z.number().min(1).max(25);

const customCurve = z
  .strictObject({
    rangeMpa: positive.describe('The stress range that lasts `cycles` cycles.'),
    cycles: positive.default(2e6).describe('The endurance at `rangeMpa`.'),
    slope: slope.default(3).describe('The exponent m, down to the knee.'),
    kneeCycles: positive.optional().describe('Where the slope changes. Without it there is one slope.'),
    slopeBelowKnee: slope.default(5).describe('The exponent below the knee.'),
    cutOffCycles: positive.optional().describe('Ranges that would last longer than this do no damage.'),
  })
  .refine(
    ({ cycles, kneeCycles = cycles, cutOffCycles = kneeCycles }) => cycles <= kneeCycles && kneeCycles <= cutOffCycles,
    {
      error: 'give cycles, kneeCycles and cutOffCycles in rising order',
    },
  );

const detailCategory = z.union(
  [
    z.literal([160, 140, 125, 112, 100, 90, 80, 71, 63, 56, 50, 45, 40, 36]),
    z.enum(['A', 'B', "B'", 'C', "C'", 'D', 'E', "E'"]),
    customCurve,
  ],
  { error: "use an EN 1993-1-9 category such as 71, an AASHTO category from A to E', or a curve with rangeMpa" },
);

/** The part of a gauge's settings that fatigue reads. What is left out comes from the structure. */
export const gaugeFatigueSettings = z.strictObject({
  category: detailCategory
    .optional()
    .describe('The detail category: an EN 1993-1-9 number, an AASHTO letter or your own curve. Without it, no life.'),
  modulusGpa: positive.max(1500).optional().describe("Young's modulus. Steel's 210 if not set."),
  stressFactor: positive.max(100).optional().describe('Stress at the detail over stress at the gauge. 1 if not set.'),
  gammaFf: positive.max(10).optional().describe('The partial factor on stress ranges. 1 if not set.'),
  gammaMf: positive.max(10).optional().describe('The partial factor on fatigue strength. 1 if not set.'),
  lifeUsedBefore: z.number().min(0).max(10).optional().describe('Life used before monitoring, where 1 is all of it.'),
});

export const fatigueSettings = gaugeFatigueSettings.extend({
  gateMicrostrain: z.number().min(0).default(5).describe('The smallest rainflow range counted.'),
  lifeLimit: positive.max(1).default(0.8).describe('Alert at this share of life used, and again when all is used.'),
  idleInGaps: z
    .boolean()
    .default(false)
    .describe('The logger records only under load, or is off with the crane, so time with no data adds no damage.'),
});

const loadGauge = z.strictObject({
  channel: z.string().min(1).max(LIMITS.nameLength).describe("The gauge's channel."),
  kgPerMicrostrain: z.number().describe('Its weight in the sum, from test lifts. Negative for a gauge in compression.'),
});

export const craneSettings = z.strictObject({
  ratedLoadKg: positive.describe('The rated capacity.'),
  kgPerLoadUnit: positive.default(1).describe('Kilograms for one unit of `loadChannel`: 1000 for t, 101.97 for kN.'),
  loadGauges: z
    .array(loadGauge)
    .max(16)
    .default([])
    .describe('Calibrated gauges whose sum is the hook load. They weigh lifts when there is no `loadChannel`.'),
  liftThreshold: positive.max(0.9).default(0.04).describe('The smallest lift, as a share of the rated load.'),
  overloadLimit: positive
    .max(2)
    .default(1.05)
    .describe('A held load above this share of the rated load is an overload.'),
  design: z
    .strictObject({
      cyclesClass: z
        .enum(['U0', 'U1', 'U2', 'U3', 'U4', 'U5', 'U6', 'U7', 'U8', 'U9'])
        .describe('Total working cycles.'),
      spectrumClass: z.enum(['Qp0', 'Qp1', 'Qp2', 'Qp3', 'Qp4', 'Qp5']).describe('The load spectrum.'),
    })
    .optional()
    .describe("The crane's ISO 4301-1 classes. Without them, no design working period."),
  periodUsedBefore: z
    .number()
    .min(0)
    .max(10)
    .default(0)
    .describe('Design working period used before monitoring, where 1 is all.'),
  earlierDuty: z
    .enum(['recorded', 'estimated', 'unknown'])
    .default('estimated')
    .describe('How `periodUsedBefore` is known. It counts 1, 1.3 or 1.5 times.'),
});

export type DetailCategory = z.output<typeof detailCategory>;
export type CraneSettings = z.output<typeof craneSettings>;
