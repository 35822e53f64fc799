import type { MonoTypeOperatorFunction } from 'rxjs';
import type { SilentLoggerFinding } from '../model/findings/service.js';
import {
  createLoggers,
  inArrivalOrder,
  type Logger,
  type LoggerKind,
  type Loggers,
  loggersOf,
} from '../model/loggers.js';
import { frameEndMs, type StrainFrame } from '../model/strain.js';
import type { Uptime } from '../model/uptime.js';
import { handle } from '../operators/handle.js';
import type { StageState } from '../stage.js';
import type { Emit, StrainMessage } from './messages.js';

/** The uptime when a logger was last heard, and the end of that frame. */
interface Heard extends Logger {
  uptimeMs: number;
  sampleMs: number;
}

export interface SilenceState {
  heard: Loggers<Heard>;
  findings: SilentLoggerFinding[];
}

type Host = StageState & { silence: SilenceState; uptime: Uptime };

const HEARD: LoggerKind<Heard> = {
  create: (channels) => ({ channels, uptimeMs: 0, sampleMs: 0 }),
  narrow: (heard, channels) => ({ ...heard, channels }),
};

export function createSilenceState(): SilenceState {
  return { heard: createLoggers(), findings: [] };
}

/** Raises one finding for all the channels that stopped together, and clears it when they send again. */
export function watchSilence(host: Host): MonoTypeOperatorFunction<StrainMessage> {
  return handle<Host, StrainMessage>(host, {
    frame: (_, message, emit) => {
      // A logger that sends only blanks leaves the structure as unwatched as one that sends nothing.
      if (!message.frame.values.every(Number.isNaN)) hear(host, message.frame, emit);
      emit(message);
    },
    tick: (_, tick, emit) => {
      raiseSilent(host, emit);
      emit(tick);
    },
  });
}

function hear({ silence, uptime }: Host, frame: StrainFrame, emit: Emit): void {
  for (const heard of loggersOf(silence.heard, frame.channels, HEARD)) {
    heard.uptimeMs = uptime.elapsedMs;
    heard.sampleMs = frameEndMs(frame);
  }
  if (silence.findings.length === 0) return;
  silence.findings = silence.findings.filter((finding) => {
    if (!frame.channels.some((channel) => finding.channels.includes(channel))) return true;
    const updatedMs = Math.max(uptime.nowMs, finding.atMs + 1);
    emit({ type: 'finding', finding: { ...finding, active: false, updatedMs } });
    return false;
  });
}

function raiseSilent({ silence, uptime, settings }: Host, emit: Emit): void {
  const reported = new Set(silence.findings.flatMap((finding) => finding.channels));
  const silent = silence.heard.all.filter(
    ({ channels, uptimeMs }) =>
      !reported.has(channels[0]) && uptime.elapsedMs - uptimeMs > settings.silentAfterS * 1000,
  );
  if (silent.length === 0) return;
  const channels = inArrivalOrder(
    silence.heard,
    silent.flatMap((heard) => heard.channels),
    (channel) => channel,
  );
  const finding: SilentLoggerFinding = {
    kind: 'silent-logger',
    subject: channels[0],
    atMs: uptime.nowMs,
    updatedMs: uptime.nowMs,
    active: true,
    channels,
    lastSampleMs: Math.max(...silent.map(({ sampleMs }) => sampleMs)),
    silentS: Math.round((uptime.elapsedMs - silent[0].uptimeMs) / 1000),
  };
  silence.findings.push(finding);
  emit({ type: 'finding', finding });
}
