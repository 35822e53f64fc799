import type { MonoTypeOperatorFunction } from 'rxjs';
import { appendBlock, type Block, copyBlock, emptyBlock, seriesOf } from '../model/block.js';
import { type Finding, findingId } from '../model/findings/index.js';
import type { CaptureMessage } from '../model/messages.js';
import type { Series } from '../model/strain.js';
import { handle } from '../operators/handle.js';
import type { StageState } from '../stage.js';
import type { Emit, StrainMessage } from './messages.js';

export const RECENT_MS = 30_000;
const AFTER_EVENT_MS = 10_000;
const MAX_RECENT_READINGS = 1_000_000;
const MAX_CAPTURED_CHANNELS = 8;

interface Awaited {
  findingId: string;
  channels: string[];
  untilMs: number;
}

interface Kept {
  endMs: number;
  blocks: Block[];
}

/** The last raw windows of the current record. Too large to checkpoint, it fills again after a restart. */
export interface RecentState {
  windows: Kept[];
  awaited: Awaited[];
}

type Host = StageState & { recent: RecentState };

export function createRecentState(): RecentState {
  return { windows: [], awaited: [] };
}

export function keepRecent(host: Host): MonoTypeOperatorFunction<StrainMessage> {
  return handle<Host, StrainMessage>(host, {
    window: ({ recent }, message, emit) => {
      const { lane, window } = message;
      if (lane === 'backfill') return emit(message);
      // A record that ends here is judged on this window, so its readings must still be at hand.
      if (window.continues) remember(recent, message);
      emit(message);
      completeCaptures(recent, window.continues ? window.endMs : Number.POSITIVE_INFINITY, emit);
      if (window.continues) return;
      recent.windows = [];
      remember(recent, message);
    },
  });
}

/** Follows each new finding with the readings up to it, and again with those just after it. */
export function captureEvents(host: Host): MonoTypeOperatorFunction<StrainMessage> {
  return handle<Host, StrainMessage>(host, {
    finding: ({ recent, structure }, message, emit) => {
      emit(message);
      const { finding } = message;
      const id = findingId(structure, finding);
      const last = recent.windows.at(-1);
      const isNew = last && finding.active && Math.abs(finding.atMs - last.endMs) <= RECENT_MS - AFTER_EVENT_MS;
      if (!isNew || finding.kind === 'silent-logger' || recent.awaited.some((other) => other.findingId === id)) return;
      const channels = channelsOf(finding, last);
      const awaited = { findingId: id, channels, untilMs: finding.atMs + AFTER_EVENT_MS };
      recent.awaited.push(awaited);
      emit(capture(recent, awaited));
    },
  });
}

/** A window that is pushed out gives its memory to the next. */
function remember({ windows }: RecentState, { window, keep }: StrainMessage & { type: 'window' }): void {
  const { endMs } = window;
  let spare: Kept | undefined;
  while (roomIn(windows) >= MAX_RECENT_READINGS || windows[0]?.endMs <= endMs - RECENT_MS) spare = windows.shift();
  windows.push({ endMs, blocks: keep(spare?.blocks ?? []) });
}

/** How many readings their memory has room for. */
function roomIn(windows: Kept[]): number {
  let room = 0;
  for (const { blocks } of windows) for (const { values } of blocks) room += values.length;
  return room;
}

export function recentBlocks({ windows }: RecentState): Block[] {
  return windows.flatMap(({ blocks }) => blocks);
}

function completeCaptures(recent: RecentState, reachedMs: number, emit: Emit): void {
  recent.awaited = recent.awaited.filter((awaited) => {
    if (awaited.untilMs > reachedMs) return true;
    emit(capture(recent, awaited));
    return false;
  });
}

/** The gauge of the finding, those that bear on it, then others for comparison. */
function channelsOf(finding: Finding, window: Kept): string[] {
  const related =
    finding.kind === 'crack'
      ? [...finding.neighbours.map(({ channel }) => channel), ...finding.pairs.map(({ partner }) => partner)]
      : [];
  const present = window.blocks.flatMap(({ channels }) => channels);
  const ranked = new Set([finding.subject, ...related, ...present]);
  return [...ranked].filter((channel) => present.includes(channel)).slice(0, MAX_CAPTURED_CHANNELS);
}

function capture(recent: RecentState, { findingId, channels }: Awaited): CaptureMessage {
  const blocks = recentBlocks(recent);
  const series = channels.flatMap((channel): Series[] => {
    const joined = emptyBlock([channel]);
    for (const block of blocks) {
      if (block.channels.includes(channel)) appendBlock(joined, copyBlock(block, joined.channels), RECENT_MS);
    }
    return joined.length > 0 ? seriesOf(joined) : [];
  });
  return { type: 'capture', findingId, capture: { series } };
}
