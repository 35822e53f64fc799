import type { Block } from '../model/block.js';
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
import type { StrainFrame, StrainWindow } from '../model/strain.js';
import type { NormalisedWindow } from '../operators/normalise.js';

/** Data that came too late to be put in order is backfill. It counts toward history and fatigue, not cracks. */
export type Lane = 'live' | 'backfill';

export type StrainInput =
  /** The stage keeps none of the frame's memory, so the sender may fill it again. */
  | { type: 'frame'; frame: StrainFrame }
  /** No more data is on its way: stop waiting for gaps to fill, and judge what is held. */
  | { type: 'flush' }
  /** Flush, and forget sample counts, extremes and fatigue, so that they cover only what follows. */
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
  blocks: Block[];
}

/** Everything that flows between the strain operators. Each passes on what it does not act on. */
export type StrainMessage =
  | StrainInput
  | StrainOutput
  | { type: 'readings'; block: Block }
  | Stretch
  /** Everything received so far has been passed on. */
  | { type: 'pause' }
  /** `keep` hands over the same readings, logger by logger, in exchange for the memory of blocks that are done with. */
  | { type: 'window'; lane: Lane; window: StrainWindow; keep(spares: Block[]): Block[] }
  /** `raw` holds the same gauges unscreened, and `all` the temperatures too. */
  | { type: 'screened'; lane: Lane; window: ScreenedWindow; raw: ScreenedWindow; all: StrainWindow }
  | { type: 'normalised'; window: NormalisedWindow };

export type Emit = (message: StrainMessage) => void;
