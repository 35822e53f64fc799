import type { DeflectionFinding, SagFinding } from '../model/findings/deflection.js';
import type { StageState } from '../stage.js';
import type { Baseline, HeldPass } from './baseline.js';
import type { ShapeKind } from './shapes.js';

/** A finding that later passes update, or end by not showing it. */
export interface Tracked<Finding> {
  finding: Finding;
  lastSeenMs: number;
  /** Later passes in a row that covered its place and did not show it. */
  misses: number;
}

/** A step, spike or kink in the last pass. A glitch does not come back the same; a broken deck does. */
export interface Suspect {
  positionM: number;
  /** In mrad for a kink, and otherwise in mm. */
  size: number;
  kind: ShapeKind;
}

export interface SagSample {
  timeMs: number;
  sagMm: number;
  limitMm?: number;
  temperatureC?: number;
  corrected: boolean;
}

/** The last pass that was aligned, thinned for drawing. All curves have the same points. */
export interface Curves {
  timeMs: number;
  file?: string;
  reversed: boolean;
  positionM: Float64Array;
  passMm: Float64Array;
  baselineMm: Float64Array;
  residualMm: Float64Array;
  /** The CNN's probability that the deck is not intact there. */
  score: Float64Array;
}

export interface DeflectionState extends StageState {
  /** Digests of the latest passes, oldest first. */
  seen: Set<string>;
  passes: number;
  badPasses: number;
  lastPassMs?: number;
  /** The passes of the baseline that is being learned. */
  held: HeldPass[];
  /** Whether learning goes on until a `close`. */
  heldOpen: boolean;
  baseline?: Baseline;
  baselineVersion: number;
  defects: Tracked<DeflectionFinding>[];
  sag?: Tracked<SagFinding>;
  suspects: Suspect[];
  sagTrend: SagSample[];
  lastJudgedMs?: number;
  detectableMm?: number;
  lastBadPass?: { timeMs: number; reason: string; file?: string };
  /** Why the model that the settings name could not be used. */
  modelError?: string;
  curves?: Curves;
}

export function createDeflectionState(base: StageState): DeflectionState {
  const counts = { passes: 0, badPasses: 0, baselineVersion: 0 };
  return { ...base, ...counts, seen: new Set(), held: [], heldOpen: false, defects: [], suspects: [], sagTrend: [] };
}
