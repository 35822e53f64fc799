import type { MonoTypeOperatorFunction } from 'rxjs';
import type { SilentLoggerFinding } from '../model/findings/service.js';
import { LIMITS } from '../model/limits.js';
import { frameEndMs, type StrainFrame } from '../model/strain.js';
import type { Uptime } from '../model/uptime.js';
import { handle } from '../operators/handle.js';
import type { StageState } from '../stage.js';
import type { Emit, StrainMessage } from './messages.js';

export interface SilenceState {
  /** For each channel, the uptime when it was last heard, and the end of that frame. */
  heard: Map<string, { uptimeMs: number; sampleMs: number }>;
  findings: SilentLoggerFinding[];
}

type Host = StageState & { silence: SilenceState; uptime: Uptime };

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
  const sampleMs = frameEndMs(frame);
  for (const channel of frame.channels) {
    const heard = silence.heard.get(channel);
    if (heard) {
      heard.uptimeMs = uptime.elapsedMs;
      heard.sampleMs = sampleMs;
    } else if (silence.heard.size < LIMITS.channels)
      silence.heard.set(channel, { uptimeMs: uptime.elapsedMs, sampleMs });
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
  const silent = [...silence.heard].filter(
    ([channel, heard]) => !reported.has(channel) && uptime.elapsedMs - heard.uptimeMs > settings.silentAfterS * 1000,
  );
  if (silent.length === 0) return;
  const finding: SilentLoggerFinding = {
    kind: 'silent-logger',
    subject: silent[0][0],
    atMs: uptime.nowMs,
    updatedMs: uptime.nowMs,
    active: true,
    channels: silent.map(([channel]) => channel),
    lastSampleMs: Math.max(...silent.map(([, heard]) => heard.sampleMs)),
    silentS: Math.round((uptime.elapsedMs - silent[0][1].uptimeMs) / 1000),
  };
  silence.findings.push(finding);
  emit({ type: 'finding', finding });
}
