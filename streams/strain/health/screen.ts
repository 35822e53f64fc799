import { measured } from '../../model/measures.js';
import type { DetectorContext } from '../../model/messages.js';
import type { GaugeFault, ScreenedSeries, ScreenedWindow } from '../../model/screened.js';
import type { MeasuredSeries, StrainWindow } from '../../model/strain.js';
import { advanceEpisode, isRepaired } from './episodes.js';
import { bridgeGap, forgetGlitches, mayNeedRepair, repairGlitches } from './glitches.js';
import { learnHabits } from './habits.js';
import { glitchSymptom } from './jumps.js';
import { followLoading } from './loading.js';
import { noiseSymptom } from './noise.js';
import { recordPattern } from './patterns.js';
import { liveliest, type Peers, surveyPeers, trustedGauges } from './peers.js';
import { plateauSymptom } from './plateaus.js';
import { lowerMedian } from './rank.js';
import { silenceSymptom } from './silence.js';
import { createGaugeHealth, durationS, type HealthState, type Observed, type Symptom } from './state.js';
import { FEWEST_READINGS, summarise } from './summary.js';

export { createHealthState, type HealthState } from './state.js';

const MISSING_AFTER_S = 20;

/** The fault that a gauge has an open finding for. */
export function gaugeFault(state: HealthState, channel: string): GaugeFault | undefined {
  const finding = state.gauges.get(channel)?.episode?.finding;
  return finding?.active ? finding.fault : undefined;
}

function observe(state: HealthState, series: MeasuredSeries, continues: boolean): Observed {
  let gauge = state.gauges.get(series.channel);
  if (!gauge) {
    gauge = createGaugeHealth();
    state.gauges.set(series.channel, gauge);
  }
  const self: Observed = { gauge, series, repair: undefined };
  // Up to a sample either way is jitter. More is a gap in this gauge's own logger.
  const slipSamples = (Math.abs(series.startMs - gauge.nextMs) * series.sampleRateHz) / 1000;
  if (!continues || slipSamples > 1) bridgeGap(self);
  summarise(series.measures, gauge.lastMicrostrain, gauge.summary);
  return self;
}

/** All gauges are compared as they came before any is changed, so that their order does not matter. */
function repairAll(observed: Observed[], trusted: Observed[]): void {
  let typicalStep: number | undefined;
  for (const self of observed) {
    // The step by which a stuck or dead gauge comes back is no glitch.
    const broken = self.gauge.setAside !== undefined && !isRepaired(self.gauge.setAside);
    if (broken || !mayNeedRepair(self.gauge, 0)) continue;
    typicalStep ??= trusted.length > 1 ? lowerMedian(trusted.map(({ gauge }) => gauge.summary.largestStep)) : 0;
    if (mayNeedRepair(self.gauge, typicalStep)) self.repair = repairGlitches(self, trusted);
  }
  for (const self of observed) {
    const { gauge, series, repair } = self;
    gauge.lastMicrostrain = series.values[series.values.length - 1] ?? Number.NaN;
    gauge.lastStepMicrostrain = gauge.lastMicrostrain - series.values[series.values.length - 2];
    gauge.nextMs = series.startMs + durationS(series) * 1000;
    if (!repair) continue;
    self.series = measured({ ...series, values: repair.values });
    summarise(self.series.measures, Number.NaN, gauge.summary);
  }
}

function validShare({ gauge, series }: Observed): number {
  return gauge.summary.valid / series.values.length;
}

/** Readings that every gauge lacks are a gap in the record, and no gauge's fault. */
function missingSymptom(self: Observed, observed: Observed[]): Symptom | undefined {
  if (2 * validShare(self) >= 1) return undefined;
  const others = observed.some((other) => validShare(other) > 2 * validShare(self));
  return others ? { fault: 'missing', weight: durationS(self.series) / MISSING_AFTER_S } : undefined;
}

/** The first symptom found, the plainest first. */
function readingSymptom(state: HealthState, self: Observed, peers: Peers): Symptom | undefined {
  const { gauge } = self;
  const symptom = plateauSymptom(state, self, peers) ?? silenceSymptom(state, self, peers) ?? noiseSymptom(self, peers);
  if (!symptom) return glitchSymptom(state, self, peers);
  // The steps into and out of such a fault are part of it.
  if (symptom.weight > 0) forgetGlitches(gauge);
  return symptom;
}

function screenGauge(
  state: HealthState,
  self: Observed,
  missing: Symptom | undefined,
  peers: Peers,
  endMs: number,
  context: DetectorContext,
): ScreenedSeries {
  const { gauge, series } = self;
  if (missing || gauge.summary.valid >= FEWEST_READINGS) {
    gauge.setAside = advanceEpisode(self, missing ?? readingSymptom(state, self, peers), endMs, context);
    if (!gauge.setAside) learnHabits(gauge, peers.loaded);
  }
  if (!gauge.setAside) return series;
  return { fault: gauge.setAside, ...series };
}

/**
 * Judges each gauge against the others in the same window and against its own past, so it needs no baseline.
 * Healthy series are passed on as they are, and the input is never changed.
 */
export function screenWindow(
  state: HealthState,
  window: StrainWindow & Pick<ScreenedWindow, 'load'>,
  context: DetectorContext,
): ScreenedWindow {
  const observed = window.series.map((series) => observe(state, series, window.continues));
  const trusted = trustedGauges(observed);
  repairAll(observed, trusted);
  const peers = surveyPeers(state, trusted);
  const leader = peers.loaded ? liveliest(trusted) : undefined;
  if (leader) recordPattern(state, observed, leader);
  followLoading(state.loading, trusted, leader);
  const series = observed.map((self) =>
    screenGauge(state, self, missingSymptom(self, observed), peers, window.endMs, context),
  );
  return { ...window, series };
}
