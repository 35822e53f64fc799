import type { Finding } from './findings/index.js';
import type { Point } from './measurements/define.js';
import type { Pass } from './pass.js';
import type { StructureSettings } from './settings/index.js';
import type { Series } from './strain.js';

/** The wall clock, as it entered the log. A replay sees the same ticks in the same places. */
export interface Tick {
  type: 'tick';
  nowMs: number;
}

/** New settings for one structure. One with a lower revision than those in force is ignored. */
export interface Configure {
  type: 'configure';
  revision: number;
  settings: StructureSettings;
}

/** Who asked for a change, and when by the wall clock. The stage answers with an audit entry of the same id. */
export interface Issued {
  id: string;
  by: string;
  atMs: number;
  comment?: string;
}

export type BaselineAction =
  | { action: 'close' }
  /** Adds a past period that an engineer has confirmed healthy. */
  | { action: 'extend'; fromMs: number; toMs: number }
  /** Learns anew: everything after a repair, or one replaced gauge. */
  | { action: 'redo'; channel?: string }
  /** Learns anew, and goes on learning until a `close`. */
  | { action: 'open' };

export type BaselineCommand = { type: 'baseline'; issued: Issued } & BaselineAction;

/** What came of a command. */
export interface Outcome {
  before?: unknown;
  after?: unknown;
  /** Why nothing was changed. */
  refused?: string;
}

export interface AuditEntry extends Issued, Outcome {
  action: string;
  structure?: string;
  /** The alert, token or target acted on. */
  target?: string;
}

export interface FindingMessage {
  type: 'finding';
  finding: Finding;
}

export interface PointMessage {
  type: 'point';
  point: Point;
}

export interface AuditMessage {
  type: 'audit';
  entry: AuditEntry;
}

/** The raw data behind a finding: the strain around it, or the pass that showed it. */
export type Capture = { series: Series[] } | { pass: Pass };

/** A later one for the same finding holds more. */
export interface CaptureMessage {
  type: 'capture';
  findingId: string;
  capture: Capture;
}

/** What a detector needs beside its own state and its input. */
export interface DetectorContext {
  settings: StructureSettings;
  emit(result: FindingMessage | PointMessage): void;
}
