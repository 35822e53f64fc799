import { filter, type MonoTypeOperatorFunction, pipe, tap } from 'rxjs';
import { countExactly, createFatigueState, reviewFatigue, trackFatigue } from '../fatigue/tracker.js';
import type { DetectorContext } from '../model/messages.js';
import type { ScreenedWindow } from '../model/screened.js';
import { isGauge } from '../model/settings/index.js';
import { advanceUptime } from '../model/uptime.js';
import { admit } from '../operators/admit.js';
import { calibrate } from '../operators/calibrate.js';
import { configure } from '../operators/configure.js';
import { handle } from '../operators/handle.js';
import { normaliseWindow } from '../operators/normalise.js';
import { order } from '../operators/order.js';
import { trimWindows, window } from '../operators/window.js';
import type { Stage } from '../stage.js';
import { commandBaseline, detectCracks, endRecord, hasMissedLoad } from './crack/index.js';
import { screenWindow } from './health/screen.js';
import { type MissedLoad, reviewSilences } from './health/second-opinion.js';
import type { Emit, StrainInput, StrainMessage, StrainOutput } from './messages.js';
import { captureEvents, createRecentState, keepRecent } from './recent.js';
import { reportStrain, type StrainReport } from './report.js';
import { watchSilence } from './silence.js';
import { createStrainState, type StrainState } from './state.js';
import { checkStrainLimits } from './strain-limit.js';
import { endSummary, summarise } from './summaries.js';
import { tally } from './totals.js';
import { upgradeFrom1, upgradeFrom2 } from './upgrade.js';

export type { StrainInput, StrainOutput, StrainReport, StrainState };

type Step = MonoTypeOperatorFunction<StrainMessage>;

/** From a structure's strain frames to its findings and history. */
export const strainStage: Stage<StrainState, StrainInput, StrainOutput, StrainReport> = {
  name: 'strain',
  version: 3,
  upgrades: { 1: upgradeFrom1, 2: upgradeFrom2 },
  initial: createStrainState,
  operator: (state) =>
    pipe(
      arrange(state),
      keepRecent(state),
      screen(state),
      keepHistory(state),
      countFatigue(state),
      normalise(state),
      findCracks(state),
      captureEvents(state),
      filter(isOutput),
    ),
  stored: (state) => ({ ...state, window: trimWindows(state.window), recent: createRecentState() }),
  report: reportStrain,
};

/** From frames in any order and of any length to windows in time order. */
function arrange(state: StrainState): Step {
  return pipe(
    configure<StrainMessage>(state),
    tap((message) => message.type === 'tick' && advanceUptime(state.uptime, message.nowMs)),
    watchSilence(state),
    admit(state.admit),
    calibrate(state),
    order(state),
    window(state.window),
    tally(state.totals),
  );
}

function screen(state: StrainState): Step {
  return handle<StrainState, StrainMessage>(state, {
    window: ({ settings, lanes }, { lane, window: raw }, emit) => {
      const { startMs, endMs, continues } = raw;
      const series = raw.series.filter(({ channel }) => isGauge(settings, channel));
      const load = raw.series.find(({ channel }) => channel === settings.loadChannel);
      const gauges = { startMs, endMs, continues, series, load };
      // Backfill is screened too, but its faults are in the past and need no visit.
      const screened = screenWindow(lanes[lane].health, gauges, contextOf(state, lane === 'live' ? emit : () => {}));
      emit({ type: 'screened', lane, window: screened, raw: gauges, all: raw });
    },
  });
}

function keepHistory(state: StrainState): Step {
  return handle<StrainState, StrainMessage>(state, {
    screened: ({ lanes }, message, emit) => {
      const { limits, summary } = lanes[message.lane];
      checkStrainLimits(limits, message.window, contextOf(state, emit));
      summarise(summary, message.window, message.all, contextOf(state, emit));
      emit(message);
    },
    pause: ({ lanes }, pause, emit) => {
      for (const { summary } of Object.values(lanes)) endSummary(summary, contextOf(state, emit));
      emit(pause);
    },
  });
}

function countFatigue(state: StrainState): Step {
  const review = (_: StrainState, message: StrainMessage, emit: Emit): void => {
    reviewFatigue(state.fatigue, contextOf(state, emit));
    emit(message);
  };
  return handle<StrainState, StrainMessage>(state, {
    screened: ({ fatigue, settings }, message, emit) => {
      const counted: ScreenedWindow = settings.fatigue.gateMicrostrain === 0 ? message.raw : message.window;
      trackFatigue(fatigue, counted, contextOf(state, emit), message.lane);
      emit(message);
    },
    pause: review,
    configure: review,
    'reset-totals': ({ fatigue: { exact } }) => {
      state.fatigue = createFatigueState();
      if (exact) countExactly(state.fatigue);
    },
  });
}

function normalise(state: StrainState): Step {
  return handle<StrainState, StrainMessage>(state, {
    screened: (_, { lane, window: screened }, emit) => {
      if (lane === 'live') emit({ type: 'normalised', window: normaliseWindow(state.normalise, screened) });
    },
  });
}

function findCracks(state: StrainState): Step {
  const missedLoad: MissedLoad = (...question) => hasMissedLoad(state.crack, ...question);
  return handle<StrainState, StrainMessage>(state, {
    normalised: ({ crack, lanes }, message, emit) => {
      detectCracks(crack, message.window, contextOf(state, emit));
      reviewSilences(lanes.live.health, message.window, missedLoad);
    },
    pause: ({ crack }, _, emit) => endRecord(crack, contextOf(state, emit)),
    baseline: ({ crack, structure }, command, emit) => {
      const outcome = commandBaseline(crack, command, contextOf(state, emit));
      emit({
        type: 'audit',
        entry: { ...command.issued, ...outcome, action: `baseline.${command.action}`, structure },
      });
    },
  });
}

function contextOf({ settings }: StrainState, emit: Emit): DetectorContext {
  return { settings, emit };
}

function isOutput(message: StrainMessage): message is StrainOutput {
  const { type } = message;
  return type === 'finding' || type === 'point' || type === 'audit' || type === 'capture';
}
