import { createFatigueState, type FatigueState } from '../fatigue/tracker.js';
import type { Uptime } from '../model/uptime.js';
import { type AdmitState, createAdmitState } from '../operators/admit.js';
import { createNormaliseState, type NormaliseState } from '../operators/normalise.js';
import { createOrderState, type OrderState } from '../operators/order.js';
import { createWindowState, type WindowState } from '../operators/window.js';
import type { StageState } from '../stage.js';
import { type CrackState, createCrackState } from './crack/index.js';
import { createHealthState, type HealthState } from './health/screen.js';
import type { Lane } from './messages.js';
import { createRecentState, type RecentState } from './recent.js';
import { createSilenceState, type SilenceState } from './silence.js';
import type { StrainLimitState } from './strain-limit.js';
import type { SummaryState } from './summaries.js';
import type { TotalsState } from './totals.js';

interface LaneState {
  health: HealthState;
  limits: StrainLimitState;
  summary: SummaryState;
}

export interface StrainState extends StageState {
  uptime: Uptime;
  silence: SilenceState;
  admit: AdmitState;
  totals: TotalsState;
  order: OrderState;
  window: WindowState;
  recent: RecentState;
  lanes: Record<Lane, LaneState>;
  fatigue: FatigueState;
  normalise: NormaliseState;
  crack: CrackState;
}

export function createStrainState({ structure, settings, settingsRevision }: StageState): StrainState {
  return {
    structure,
    settings,
    settingsRevision,
    uptime: { elapsedMs: 0, nowMs: 0 },
    silence: createSilenceState(),
    admit: createAdmitState(),
    totals: { channels: new Map() },
    order: createOrderState(),
    window: createWindowState(),
    recent: createRecentState(),
    lanes: { live: createLaneState(), backfill: createLaneState() },
    fatigue: createFatigueState(),
    normalise: createNormaliseState(),
    crack: createCrackState(),
  };
}

function createLaneState(): LaneState {
  return { health: createHealthState(), limits: new Map(), summary: { startMs: 0, channels: new Map() } };
}
