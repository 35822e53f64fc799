import { type FatigueReport, reportFatigue } from '../fatigue/tracker.js';
import type { GaugeFault } from '../model/screened.js';
import { isGauge } from '../model/settings/index.js';
import type { Status } from '../model/status.js';
import { type CrackReport, reportCracks } from './crack/index.js';
import { gaugeFault } from './health/screen.js';
import type { StrainState } from './state.js';
import { totalsSoFar } from './totals.js';

export interface ChannelReport {
  name: string;
  /** Every valid reading accepted, those in the baseline or waiting to be ordered included. */
  samples: number;
  min: number | null;
  max: number | null;
  detectableChange: number | null;
  change: number | null;
  accuracy: number | null;
  fault?: GaugeFault;
  /** Rainflow `[range, count]`, with the residue as half cycles. */
  cycles: [number, number][];
}

export interface StrainReport {
  status: Status;
  /** Why `status` is unknown. */
  reason?: string;
  firstSampleMs?: number;
  lastSampleMs?: number;
  /** Channels whose logger has stopped sending. */
  silent: string[];
  /** Readings that were sent again, that came too late for the crack detector, and that wait to be ordered. */
  readings: { repeated: number; backfilled: number; waiting: number };
  channels: ChannelReport[];
  crack: CrackReport;
  fatigue: FatigueReport;
}

export function reportStrain(state: StrainState): StrainReport {
  const { settings, order } = state;
  const totals = totalsSoFar(state);
  const crack = reportCracks(state.crack, settings);
  const fatigue = reportFatigue(state.fatigue, settings);
  const scores = new Map(crack.gauges.map((gauge) => [gauge.channel, gauge]));
  const cycles = new Map(fatigue.gauges.map((gauge) => [gauge.channel, gauge.cycles]));
  const channels = [...totals.channels]
    .filter(([name]) => isGauge(settings, name))
    .map(([name, { samples, min, max }]): ChannelReport => {
      const { detectableChange = null, change = null, accuracy = null } = scores.get(name) ?? {};
      const extremes = samples > 0 ? { min, max } : { min: null, max: null };
      const fault = gaugeFault(state.lanes.live.health, name);
      return { name, samples, ...extremes, detectableChange, change, accuracy, fault, cycles: cycles.get(name) ?? [] };
    });
  const silent = state.silence.findings.flatMap((finding) => finding.channels);
  const blind = crack.status !== 'change' && silent.length > 0 && channels.every(({ name }) => silent.includes(name));
  return {
    status: blind ? 'unknown' : crack.status,
    reason: blind ? 'No data is arriving.' : crack.reason,
    firstSampleMs: totals.firstSampleMs,
    lastSampleMs: totals.lastSampleMs,
    silent,
    readings: { repeated: state.admit.repeats, backfilled: order.backfilled, waiting: order.heldReadings },
    channels,
    crack,
    fatigue,
  };
}
