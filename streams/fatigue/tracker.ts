import type { FatigueLifeFinding } from '../model/findings/fatigue.js';
import { point } from '../model/measurements/define.js';
import { craneDuty, fatigueTotals } from '../model/measurements/fatigue.js';
import type { DetectorContext } from '../model/messages.js';
import type { ScreenedWindow } from '../model/screened.js';
import type { StructureSettings } from '../model/settings/index.js';
import type { Lane } from '../strain/messages.js';
import { type CraneDuty, type CraneReport, createCraneDuty, reportCrane, trackCrane } from './crane.js';
import {
  createGaugeFatigue,
  exactRows,
  type GaugeFatigue,
  type GaugeFatigueReport,
  reportGauge,
  trackGauge,
} from './gauge.js';
import { watchLife } from './life-alerts.js';
import { loadSignal } from './load-signal.js';

export interface FatigueState {
  gauges: Map<string, GaugeFatigue>;
  crane?: CraneDuty;
  /** The end of the latest window. */
  nowMs: number;
  /** When life was last checked against its limit. */
  reviewedMs: number;
  /** The life findings in force, by channel. The crane's is under undefined. */
  lifeFindings: Map<string | undefined, FatigueLifeFinding>;
  exact: boolean;
}

export interface FatigueReport {
  gauges: GaugeFatigueReport[];
  /** Absent unless the structure is a crane whose load has been seen. */
  crane?: CraneReport;
  /** The largest share used of any gauge's life or the crane's design working period. */
  lifeUsed?: number;
}

const REVIEW_EVERY_MS = 600_000;

export function createFatigueState(): FatigueState {
  return { gauges: new Map(), nowMs: -Infinity, reviewedMs: -Infinity, lifeFindings: new Map(), exact: false };
}

/**
 * Makes reports give one row for each distinct range. Call it before the first window. The state then grows with the
 * data, so this is for files and not for the service.
 */
export function countExactly(state: FatigueState): void {
  state.exact = true;
}

export function trackFatigue(state: FatigueState, window: ScreenedWindow, context: DetectorContext, lane: Lane): void {
  const { settings } = context;
  for (const series of window.series) {
    let gauge = state.gauges.get(series.channel);
    if (!gauge) {
      gauge = createGaugeFatigue(series.startMs, state.exact);
      state.gauges.set(series.channel, gauge);
    }
    trackGauge(gauge, series, settings, lane);
  }
  const signal = settings.crane && loadSignal(window, settings.crane, settings.loadChannel !== undefined);
  if (settings.crane && signal) {
    state.crane ??= createCraneDuty(signal.series.startMs);
    trackCrane(state.crane, signal, settings.crane, lane, context.emit);
  }
  state.nowMs = Math.max(state.nowMs, window.endMs);
  if (isDue(state)) reviewFatigue(state, context);
}

/**
 * Checks life against its limit, and writes history when that is due. It runs by itself every ten minutes;
 * call it also after a change of settings and at the end of a record.
 */
export function reviewFatigue(state: FatigueState, context: DetectorContext): void {
  const report = binnedReport(state, context.settings);
  for (const subject of [...report.gauges, { channel: undefined, life: report.crane?.life }]) {
    const finding = watchLife(state.lifeFindings.get(subject.channel), subject, state.nowMs, context);
    if (finding) state.lifeFindings.set(subject.channel, finding);
    else state.lifeFindings.delete(subject.channel);
  }
  if (isDue(state)) emitPoints(report, state.nowMs, context);
  state.reviewedMs = state.nowMs;
}

export function reportFatigue(state: FatigueState, settings: StructureSettings): FatigueReport {
  const report = binnedReport(state, settings);
  if (!state.exact) return report;
  const rows = [...state.gauges.values()].map(exactRows);
  return { ...report, gauges: report.gauges.map((gauge, i) => ({ ...gauge, cycles: rows[i] })) };
}

function binnedReport(state: FatigueState, settings: StructureSettings): FatigueReport {
  const gauges = [...state.gauges].map(([channel, gauge]) => reportGauge(gauge, channel, settings, state.nowMs));
  const crane =
    state.crane && settings.crane && reportCrane(state.crane, settings.crane, state.nowMs, settings.fatigue.idleInGaps);
  const used = [...gauges, crane].flatMap((part) => part?.life?.used ?? []);
  return { gauges, crane, lifeUsed: used.length > 0 ? Math.max(...used) : undefined };
}

function isDue({ nowMs, reviewedMs }: FatigueState): boolean {
  return Math.floor(nowMs / REVIEW_EVERY_MS) > Math.floor(reviewedMs / REVIEW_EVERY_MS);
}

function emitPoints({ gauges, crane }: FatigueReport, timeMs: number, { emit }: DetectorContext): void {
  for (const { channel, totalCycles, equivalentRangeMpa, life } of gauges) {
    const ageing = life && {
      damage: life.damage,
      lifeUsed: life.used,
      remainingYears: life.remaining?.years ?? Number.NaN,
    };
    const fields = { cycles: totalCycles, equivalentRangeMpa, ...ageing };
    emit({ type: 'point', point: point(fatigueTotals, timeMs, fields, channel) });
  }
  if (!crane) return;
  const { lifts, overloads, spectrumFactor, life } = crane;
  const ageing = life && { periodUsed: life.used, remainingYears: life.remaining?.years ?? Number.NaN };
  emit({ type: 'point', point: point(craneDuty, timeMs, { lifts, overloads, spectrumFactor, ...ageing }) });
}
