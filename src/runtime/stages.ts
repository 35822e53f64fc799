import type { AlertingReport, AlertingStage, AlertingState } from '../../streams/alerts/stage.js';
import type { DeflectionReport, DeflectionStage, DeflectionState } from '../../streams/deflection/stage.js';
import { fatigueCsv } from '../../streams/fatigue/csv.js';
import type { Status } from '../../streams/model/status.js';
import type { Stage, StageState } from '../../streams/stage.js';
import { reportEvidence } from '../../streams/strain/crack/index.js';
import { type StrainReport, type StrainState, strainStage } from '../../streams/strain/stage.js';
import { recentTrace } from '../../streams/strain/trace.js';
import { decodeAlertingInput, decodeFogInput, decodeStrainInput, type Input } from './inputs.js';
import type { Topic } from './log.js';
import type { Output } from './outputs.js';

export const STAGE_TOPICS = { strain: 'strain', deflection: 'fog', alerting: 'findings' } as const satisfies Record<
  string,
  Topic
>;
export type StageName = keyof typeof STAGE_TOPICS;
export const STAGE_NAMES = Object.keys(STAGE_TOPICS) as StageName[];

/** The stages that need the wall clock. */
export const TICKED_STAGES: StageName[] = ['strain', 'alerting'];

/** The little that the fleet list needs of a stage's report. */
export interface Brief {
  status: Status;
  reason?: string;
  /** The event time of the newest data. */
  lastDataMs?: number;
  baselineProgress: number;
  /** Strain only. */
  gauges?: number;
  faultyGauges?: number;
  silentGauges?: number;
  lifeUsed?: number;
}

/** A stage, with what the runtime needs to run it on a log. */
export interface StageBinding<State extends StageState = StageState, Report = unknown> {
  name: StageName;
  stage: Stage<State, never, Output, Report>;
  decode(bytes: Uint8Array): Input;
  brief?(report: Report): Brief;
  /** Documents beside the report, which are made only when someone asks. */
  documents?: Record<string, (state: State) => unknown>;
}

export const strainBinding: StageBinding<StrainState, StrainReport> = {
  name: 'strain',
  stage: strainStage,
  decode: decodeStrainInput,
  brief: ({ status, reason, lastSampleMs, channels, silent, crack, fatigue }) => ({
    status,
    reason,
    lastDataMs: lastSampleMs,
    baselineProgress: crack.baseline.progress,
    gauges: channels.length,
    faultyGauges: channels.filter(({ fault }) => fault).length,
    silentGauges: silent.length,
    lifeUsed: fatigue.lifeUsed,
  }),
  documents: {
    trace: recentTrace,
    evidence: ({ crack, settings }) => reportEvidence(crack, settings) ?? null,
    'fatigue-csv': ({ fatigue, settings }) => fatigueCsv(fatigue, settings),
  },
};

export function deflectionBinding(stage: DeflectionStage): StageBinding<DeflectionState, DeflectionReport> {
  return {
    name: 'deflection',
    stage,
    decode: decodeFogInput,
    brief: ({ status, reason, lastPassMs, baseline }) => ({
      status,
      reason,
      lastDataMs: lastPassMs,
      baselineProgress: baseline.progress,
    }),
  };
}

export function alertingBinding(stage: AlertingStage): StageBinding<AlertingState, AlertingReport> {
  return { name: 'alerting', stage, decode: decodeAlertingInput };
}
