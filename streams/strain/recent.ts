import type { MonoTypeOperatorFunction } from 'rxjs';
import { type Finding, findingId } from '../model/findings/index.js';
import type { CaptureMessage } from '../model/messages.js';
import { joinSeries } from '../model/series.js';
import type { Series, StrainWindow } from '../model/strain.js';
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

/** The last raw windows of the current record. Too large to checkpoint, it fills again after a restart. */
export interface RecentState {
  windows: StrainWindow[];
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
      if (window.continues) remember(recent, window);
      emit(message);
      completeCaptures(recent, window.continues ? window.endMs : Number.POSITIVE_INFINITY, emit);
      if (!window.continues) recent.windows = [window];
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

function remember(recent: RecentState, window: StrainWindow): void {
  const readings = window.series.reduce((sum, series) => sum + series.values.length, 0);
  recent.windows = [...recent.windows, window]
    .filter(({ endMs }) => endMs > window.endMs - RECENT_MS)
    .slice(-Math.ceil(MAX_RECENT_READINGS / readings));
}

function completeCaptures(recent: RecentState, reachedMs: number, emit: Emit): void {
  recent.awaited = recent.awaited.filter((awaited) => {
    if (awaited.untilMs > reachedMs) return true;
    emit(capture(recent, awaited));
    return false;
  });
}

/** The gauge of the finding, those that bear on it, then others for comparison. */
function channelsOf(finding: Finding, window: StrainWindow): string[] {
  const related =
    finding.kind === 'crack'
      ? [...finding.neighbours.map(({ channel }) => channel), ...finding.pairs.map(({ partner }) => partner)]
      : [];
  const present = window.series.map(({ channel }) => channel);
  const ranked = new Set([finding.subject, ...related, ...present]);
  return [...ranked].filter((channel) => present.includes(channel)).slice(0, MAX_CAPTURED_CHANNELS);
}

function capture(recent: RecentState, { findingId, channels }: Awaited): CaptureMessage {
  const all: Series[] = recent.windows.flatMap((window) => window.series);
  const pieces = channels.map((name) => all.filter(({ channel }) => channel === name));
  return { type: 'capture', findingId, capture: { series: joinSeries(pieces.filter(({ length }) => length > 0)) } };
}
