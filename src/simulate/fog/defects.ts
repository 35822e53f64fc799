import { clamp } from '../../../streams/deflection/series.js';
import type { StiffnessLoss } from './beam.js';

/** The paper's pad. */
export const PAD_LENGTH_M = 0.428;
const PAD_RAMP_M = 0.04;

export type Defect =
  /** A pad, or a dip if `sizeMm` is negative. `rampM` is the slope at each end, and may be 0. */
  | { kind: 'pad'; positionM: number; sizeMm: number; lengthM?: number; rampM?: number }
  /** A smooth hump or hollow. */
  | { kind: 'bump'; positionM: number; sizeMm: number; lengthM?: number }
  /** A broad sag, this deep at midspan. */
  | { kind: 'sag'; depthMm: number }
  | ({ kind: 'stiffness-loss' } & StiffnessLoss);

/** A fault of the trolley, at a distance along its own run. */
export type Glitch =
  | { kind: 'step' | 'spike'; atM: number; sizeMm: number }
  | { kind: 'turn'; atM: number; sizeMrad: number }
  | { kind: 'freeze'; atM: number; lengthM: number };

/** What a defect adds to the height of the deck. A stiffness loss acts through the beam instead. */
export function defectHeightMm(defect: Defect, positionM: number, spanM: number): number {
  if (defect.kind === 'stiffness-loss') return 0;
  if (defect.kind === 'sag') return -defect.depthMm * Math.sin((Math.PI * positionM) / spanM);
  const lengthM = defect.lengthM ?? PAD_LENGTH_M;
  const insideM = lengthM / 2 - Math.abs(positionM - defect.positionM);
  if (insideM <= 0) return 0;
  if (defect.kind === 'bump') return defect.sizeMm * Math.sin((Math.PI * insideM) / lengthM) ** 2;
  return defect.sizeMm * clamp(insideM / (defect.rampM ?? PAD_RAMP_M), 0, 1);
}

export function applyGlitch(heightsMm: Float64Array, spacingM: number, glitch: Glitch): void {
  const first = Math.round(glitch.atM / spacingM);
  if (glitch.kind === 'spike') heightsMm[first] += glitch.sizeMm;
  else if (glitch.kind === 'freeze') heightsMm.fill(heightsMm[first], first, first + glitch.lengthM / spacingM);
  else {
    for (let i = first; i < heightsMm.length; i++) {
      heightsMm[i] += glitch.kind === 'turn' ? glitch.sizeMrad * (i - first) * spacingM : glitch.sizeMm;
    }
  }
}
