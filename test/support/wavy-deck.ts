// A second simulator, sharing no code with the first: decks of a few sine waves, which repeat and so mislead alignment.
import type { Random } from '../../src/simulate/random.js';

const HALF_PAD_M = 0.214;

/** With no `rampM` it is a smooth hump. */
export interface Pad {
  atM: number;
  sizeMm: number;
  rampM?: number;
}

export interface Run {
  pads?: Pad[];
  sagMm?: number;
  reversed?: boolean;
  fromM?: number;
  glitchMm?: (alongM: number) => number;
}

function padHeightMm({ atM, sizeMm, rampM }: Pad, x: number) {
  if (rampM === undefined) return sizeMm * Math.exp(-2 * ((x - atM) / HALF_PAD_M) ** 2);
  return sizeMm * Math.max(0, Math.min(1, (HALF_PAD_M - Math.abs(x - atM)) / (rampM + 1e-9)));
}

export function createWavyDeck(random: Random) {
  const { pick, uniform, normal } = random;
  const [spanM, spacingM] = [pick([5, 9.7, 9.7, 9.7, 14]), pick([0.00148, 0.00148, 0.005, 0.02, 0.05])];
  const [camberMm, asymmetry, mmPerK] = [pick([0, 5, 20, 40]), pick([0, 0.05, 0.2]), pick([0.05, 0.2])];
  const [whiteMm, walk, angleWalk] = [pick([0, 0.01, 0.03, 0.08]), pick([0, 0, 0.05, 0.1]), pick([0, 0.03, 0.15])];
  const [count, roughMm, shortestM] = [pick([0, 1, 3, 12]), pick([0.03, 0.15, 0.5]), pick([0.08, 0.3, 1])];
  const waves = Array.from({ length: count }, () => ({
    heightMm: (roughMm * uniform(0.3, 1)) / Math.sqrt(Math.max(1, count / 3)),
    perM: (2 * Math.PI) / (shortestM * uniform(1, 5)),
    phase: uniform(0, 2 * Math.PI),
  }));
  const [startErrorM, hasThermometer] = [pick([0.02, 0.06]), random.chance(0.5)];
  let timeMs = 0;

  function pass({ pads = [], sagMm = 0, reversed, fromM = 0, glitchMm }: Run = {}) {
    const points = Math.floor((spanM - fromM) / spacingM);
    const [offsetM, scale, warmerK] = [uniform(-startErrorM, startErrorM), normal(1, 0.001), uniform(-15, 15)];
    const drift = [normal(0, 1), normal(0, 1.6), normal(0, 0.4)];
    let [slope, wanderMm] = [0, 0];
    const deflectionMm = Float64Array.from({ length: points }, (_, i) => {
      const runM = offsetM + i * spacingM * scale;
      const x = reversed ? spanM - runM : fromM + runM;
      const angle = (Math.PI * x) / spanM;
      slope += normal(0, angleWalk * Math.sqrt(spacingM));
      wanderMm += slope * spacingM + normal(0, walk * Math.sqrt(spacingM));
      return [
        (camberMm - mmPerK * warmerK - sagMm) * Math.sin(angle) + camberMm * asymmetry * Math.sin(2 * angle),
        ...waves.map(({ heightMm, perM, phase }) => heightMm * Math.sin(perM * x + phase)),
        ...pads.map((pad) => padHeightMm(pad, x)),
        ...drift.map((mm, power) => mm * (i / points) ** (power + 1)),
        wanderMm + normal(0, whiteMm) + (glitchMm?.(i * spacingM) ?? 0),
      ].reduce((sum, mm) => sum + mm);
    });
    const positionM = deflectionMm.map((_, i) => fromM + i * spacingM);
    timeMs += 1000;
    return { timeMs, spacingM, positionM, deflectionMm, temperatureC: hasThermometer ? 15 + warmerK : undefined };
  }
  return { spanM, spacingM, pass };
}
