import type {
  AuditMessage,
  BaselineCommand,
  CaptureMessage,
  Configure,
  FindingMessage,
  PointMessage,
  Tick,
} from '../model/messages.js';
import type { Pass } from '../model/pass.js';
import type { Aligned } from './align.js';
import type { Baseline, PassLabel } from './baseline.js';
import type { Noise } from './noise.js';
import type { Points, Profile } from './profile.js';
import type { Residual } from './residual.js';
import type { Band, Scan } from './scan.js';

export type DeflectionInput = { type: 'pass'; pass: Pass } | Configure | BaselineCommand | Tick;
export type DeflectionOutput = FindingMessage | PointMessage | AuditMessage | CaptureMessage;

export interface ProfiledPass extends PassLabel {
  points: Points;
  profile: Profile;
}

export interface AlignedPass extends ProfiledPass {
  baseline: Baseline;
  aligned: Aligned;
  residual: Residual;
}

export interface NormalisedPass extends AlignedPass {
  /** The baseline's noise, raised to the pass's own. */
  noise: Noise;
  bands: Band[];
}

export interface ClassifiedPass extends NormalisedPass {
  scans: Scan[];
}

/** What flows between the stage's operators. */
export type DeflectionMessage =
  | DeflectionInput
  | DeflectionOutput
  | { type: 'profiled'; pass: ProfiledPass }
  | { type: 'aligned'; pass: AlignedPass }
  | { type: 'normalised'; pass: NormalisedPass }
  | { type: 'classified'; pass: ClassifiedPass }
  | { type: 'bad-pass'; pass: PassLabel; reason: string };

export type Emit = (message: DeflectionMessage) => void;
