import type {
  AuditMessage,
  BaselineCommand,
  CaptureMessage,
  Configure,
  FindingMessage,
  PointMessage,
  Tick,
} from '../model/messages.js';
import type { ScreenedWindow } from '../model/screened.js';
import type { Series, StrainFrame, StrainWindow } from '../model/strain.js';
import type { NormalisedWindow } from '../operators/normalise.js';

/** Data that came too late to be put in order is backfill. It counts toward history and fatigue, not cracks. */
export type Lane = 'live' | 'backfill';

export type StrainInput =
  | { type: 'frame'; frame: StrainFrame }
  /** No more data is on its way: stop waiting for gaps to fill, and judge what is held. */
  | { type: 'flush' }
  /** Forget sample counts, extremes and fatigue, so that they cover only what follows. */
  | { type: 'reset-totals' }
  | BaselineCommand
  | Configure
  | Tick;

export type StrainOutput = FindingMessage | PointMessage | AuditMessage | CaptureMessage;

/** All the readings from `fromMs` up to `untilMs`, with no gap common to every channel. */
export interface Stretch {
  type: 'stretch';
  lane: Lane;
  fromMs: number;
  untilMs: number;
  series: Series[];
}

/** Everything that flows between the strain operators. Each passes on what it does not act on. */
export type StrainMessage =
  | StrainInput
  | StrainOutput
  | { type: 'readings'; series: Series[] }
  | Stretch
  /** Everything received so far has been passed on. */
  | { type: 'pause' }
  | { type: 'window'; lane: Lane; window: StrainWindow }
  /** `raw` holds the same gauges unscreened, and `all` the temperatures too. */
  | { type: 'screened'; lane: Lane; window: ScreenedWindow; raw: ScreenedWindow; all: StrainWindow }
  | { type: 'normalised'; window: NormalisedWindow };

export type Emit = (message: StrainMessage) => void;
