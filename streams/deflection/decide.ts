import { InputError } from '../model/input-error.js';
import { point } from '../model/measurements/define.js';
import { deflectionPass } from '../model/measurements/deflection.js';
import { cellAtPosition, spanOf } from './baseline.js';
import { curvesOf } from './curves.js';
import { explain } from './features.js';
import { classifyCut, cutAround } from './labelled.js';
import { isWhole } from './locate.js';
import type { Feature } from './measure.js';
import type { ClassifiedPass, Emit } from './messages.js';
import { bandOf, type Networks } from './network.js';
import { CELL_M } from './profile.js';
import { type DefectSighting, isSamePlace, registerDefects, registerSag } from './register.js';
import { deepestShare, judgeSag, sagOf } from './sag.js';
import { clamp } from './series.js';
import { addShape } from './shapes.js';
import type { DeflectionState, SagSample } from './state.js';
import { positionOf, verdictOf } from './verdict.js';

const QUARTERS = ['1/4', '1/2', '3/4'] as const;
const SAG_TREND_PASSES = 500;
/** The scale at which a pass's ripple is stated: the one for the paper's pad. */
const RIPPLE_STEP = 4;

/** Decides once for the whole pass. */
export function decide(state: DeflectionState, pass: ClassifiedPass, networks: Networks, emit: Emit): void {
  const settings = state.settings.deflection;
  const explanation = explain({ ...pass, floorMm: settings.smallestDefectMm });
  const { defects, fault, suspects, detectableMm } = verdictOf(pass, explanation, state.suspects, settings);
  state.suspects = suspects;
  if (pass.timeMs >= (state.curves?.timeMs ?? pass.timeMs)) state.curves = curvesOf(pass, explanation.features);

  const sightings = defects.map((feature) => sightingOf(feature, pass));
  labelSightings(state, pass, sightings, networks);
  const [fromM, toM] = [positionOf(pass, 0), positionOf(pass, pass.residual.valuesMm.length - 1)];
  registerDefects(state, pass, sightings, ({ positionM }) => !fault && positionM > fromM && positionM < toM, emit);
  if (fault) {
    emit({ type: 'bad-pass', pass, reason: fault.reason });
    return;
  }
  state.lastJudgedMs = Math.max(pass.timeMs, state.lastJudgedMs ?? pass.timeMs);
  state.detectableMm = detectableMm;
  // A bend is part of the sag that it causes, but a pad is not.
  const broadMm = pass.residual.valuesMm.slice();
  for (const { shape, sizeMm } of explanation.features) if (shape.kind !== 'kink') addShape(broadMm, shape, -sizeMm);
  const sag = trackSag(state, pass, broadMm, emit);
  const defectMm = Math.max(0, ...sightings.map(({ sizeMm }) => Math.abs(sizeMm)));
  const rippleMm = bandOf(explanation.restMm, RIPPLE_STEP).reduce((peak, value) => Math.max(peak, Math.abs(value)), 0);
  const fields = {
    peakResidualMm: defectMm || rippleMm,
    defectMm,
    detectableMm,
    score: Math.max(0, ...sightings.map(({ confidence }) => confidence)),
    sagMm: sag?.sagMm ?? Number.NaN,
    sagLimitMm: sag?.limitMm ?? Number.NaN,
    temperatureC: pass.temperatureC ?? Number.NaN,
  };
  emit({ type: 'point', point: point(deflectionPass, pass.timeMs, fields) });
}

function sightingOf({ shape, sizeMm, confidence }: Feature, pass: ClassifiedPass): DefectSighting {
  const { baseline, aligned, residual } = pass;
  const spanM = spanOf(baseline);
  const positionM = positionOf(pass, shape.centre);
  const alongM = positionM - baseline.startM;
  // A kink's size is how far it lies from the line between the points one width to either side.
  const heightMm = shape.kind === 'kink' ? -sizeMm / 2 : sizeMm;
  const lengthCells = Math.max(residual.spacingCells, shape.ramp + (shape.kind === 'bump' ? shape.width : 0));
  return {
    kind: 'deflection',
    positionM: rounded(positionM),
    lengthM: rounded(lengthCells * CELL_M),
    sizeMm: rounded(heightMm),
    confidence: rounded(confidence),
    nearestQuarter: QUARTERS[clamp(Math.round((4 * alongM) / spanM) - 1, 0, QUARTERS.length - 1)],
    mirrorPositionM: aligned.directionKnown ? undefined : rounded(baseline.startM + spanM - alongM),
  };
}

/** A user's model knows only the sites that it was trained on, so it names the defects that lie at one. */
function labelSightings(
  state: DeflectionState,
  pass: ClassifiedPass,
  sightings: DefectSighting[],
  networks: Networks,
): void {
  const { model } = state.settings.deflection;
  state.modelError = undefined;
  if (model === undefined) return;
  try {
    const network = networks.labelled(model);
    const { sitesM, spacingM, classes } = network.cuts;
    for (const sighting of sightings) {
      const siteM = sitesM.find((positionM) => isSamePlace({ positionM }, sighting, sighting.lengthM));
      if (siteM === undefined) continue;
      const cell = cellAtPosition(pass.baseline, siteM);
      sighting.label =
        classes[classifyCut(cutAround(pass.points, pass.profile, pass.aligned, cell, spacingM), network)];
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    state.modelError = error.message;
  }
}

/** A partial pass says nothing of the whole span's sag. */
function trackSag(
  state: DeflectionState,
  pass: ClassifiedPass,
  broadMm: Float64Array,
  emit: Emit,
): SagSample | undefined {
  const { baseline, timeMs, temperatureC } = pass;
  if (!isWhole(broadMm.length, baseline.heightsMm.length)) return undefined;
  const spanM = spanOf(baseline);
  const reading = { sagMm: sagOf(broadMm), temperatureC };
  const { sizeMm, limitMm, corrected } = judgeSag(reading, baseline.sags, spanM, state.settings.deflection.sagLimitMm);
  const sample = { timeMs, sagMm: sizeMm, limitMm, temperatureC, corrected };
  state.sagTrend = [...state.sagTrend, sample].sort((a, b) => a.timeMs - b.timeMs).slice(-SAG_TREND_PASSES);
  if (limitMm === undefined) return sample;
  const positionM = rounded(positionOf(pass, deepestShare(broadMm, Math.sign(sizeMm)) * broadMm.length));
  const sighting = { kind: 'sag' as const, positionM, sizeMm: rounded(sizeMm), limitMm: rounded(limitMm) };
  registerSag(state, pass, Math.abs(sizeMm) > limitMm ? sighting : undefined, emit);
  return sample;
}

function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}
