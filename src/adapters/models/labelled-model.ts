import { align, crop } from '../../../streams/deflection/align.js';
import { type Baseline, learnBaseline, positionOfCell } from '../../../streams/deflection/baseline.js';
import { explain } from '../../../streams/deflection/features.js';
import { explained } from '../../../streams/deflection/fit.js';
import { CUT_POINTS, cutAround, minMaxScaled, windowsOf } from '../../../streams/deflection/labelled.js';
import type { ProfiledPass } from '../../../streams/deflection/messages.js';
import type { Cuts, Network } from '../../../streams/deflection/network.js';
import { readPass } from '../../../streams/deflection/profile.js';
import { residualOf } from '../../../streams/deflection/residual.js';
import { bandsOf, classify } from '../../../streams/deflection/scan.js';
import { maxBy, mean, median, tabulate } from '../../../streams/deflection/series.js';
import { InputError } from '../../../streams/model/input-error.js';
import type { Pass } from '../../../streams/model/pass.js';
import { deflectionSettings, MOST_BASELINE_PASSES } from '../../../streams/model/settings/deflection.js';
import type { Tf } from './backend.js';
import type { Model } from './model-file.js';
import { type Example, type Trained, type TrainingSettings, train } from './training.js';

/** The paper validates on a fifth of its data. */
const VALIDATION_SHARE = 0.2;
const FLOOR_MM = deflectionSettings.parse({}).smallestDefectMm;

export interface LabelledPasses {
  name: string;
  passes: Pass[];
}

/** One cut for each pass of each class. The first class is the intact one. */
export interface LabelledCuts extends Pick<Cuts, 'classes' | 'sitesM' | 'spacingM'> {
  cutsMm: Float64Array[][];
}

/**
 * Cuts passes as the paper does: a damaged one around its damage, and an intact one as the mean of its cuts at all
 * those sites. The paper knew its sites; here `residualNetwork` finds them.
 */
export function cutPasses(labelled: LabelledPasses[], residualNetwork: Network): LabelledCuts {
  const [intact, ...damaged] = labelled.map(readClass);
  const { baseline } = learnBaseline(intact.slice(0, MOST_BASELINE_PASSES), residualNetwork, FLOOR_MM);
  const siteCells = damaged.map((passes, i) => siteOf(labelled[i + 1].name, passes, baseline, residualNetwork));
  const { spacingM } = baseline;
  const cutAt = ({ points, profile, source }: ProfiledPass, cells: number[]): Float64Array => {
    const aligned = align(profile, baseline);
    if (cells.some((cell) => cell < aligned.first || cell >= aligned.first + aligned.heightsMm.length)) {
      throw new InputError(`${source}: the pass does not cover the damaged sites. Leave it out.`);
    }
    const cuts = cells.map((cell) => cutAround(points, profile, aligned, cell, spacingM));
    return tabulate(CUT_POINTS, (i) => mean(cuts.map((cut) => cut[i])));
  };
  return {
    classes: labelled.map(({ name }) => name),
    sitesM: siteCells.map((cell) => positionOfCell(baseline, cell)),
    spacingM,
    cutsMm: [
      intact.map((pass) => cutAt(pass, siteCells)),
      ...damaged.map((passes, i) => passes.map((pass) => cutAt(pass, [siteCells[i]]))),
    ],
  };
}

/** Validates on the last passes of each class, whole: windows of one pass share 49 of their 50 points. */
export async function trainLabelledModel(
  tf: Tf,
  { cutsMm, classes, sitesM, spacingM }: LabelledCuts,
  settings: TrainingSettings,
): Promise<Trained & Pick<Model, 'classes' | 'cuts'>> {
  const trainingCuts = cutsMm.map((cuts) => cuts.slice(0, -Math.max(1, Math.round(VALIDATION_SHARE * cuts.length))));
  const scale = rangeOfCuts(trainingCuts.flat());
  const training = trainingCuts.flatMap((cuts, label) => examplesOf(cuts, label, scale));
  const validation = cutsMm.flatMap((cuts, label) => examplesOf(cuts.slice(trainingCuts[label].length), label, scale));
  const trained = await train(tf, { ...settings, classCount: classes.length, training: () => training, validation });
  return { ...trained, classes, cuts: { sitesM, spacingM, ...scale } };
}

export function rangeOfCuts(cutsMm: Float64Array[]): Pick<Cuts, 'minMm' | 'maxMm'> {
  return {
    minMm: Math.min(...cutsMm.map((cut) => Math.min(...cut))),
    maxMm: Math.max(...cutsMm.map((cut) => Math.max(...cut))),
  };
}

export function examplesOf(cutsMm: Float64Array[], label: number, scale: Pick<Cuts, 'minMm' | 'maxMm'>): Example[] {
  return cutsMm.flatMap((cut) => windowsOf(minMaxScaled(cut, scale)).map((window) => ({ window, label })));
}

function readClass({ name, passes }: LabelledPasses): ProfiledPass[] {
  if (passes.length < 2) {
    throw new InputError(`The class "${name}" needs at least 2 passes, one to validate on, and has ${passes.length}.`);
  }
  return passes.map((pass) => {
    const read = readPass(pass);
    if ('reason' in read) throw new InputError(`${pass.source}: ${read.reason}. Leave it out.`);
    return { timeMs: pass.timeMs, source: pass.source, ...read };
  });
}

/** The deck cell of a class's strongest local change. */
function siteOf(name: string, passes: ProfiledPass[], baseline: Baseline, network: Network): number {
  const { noise } = baseline;
  if (!noise) throw new InputError('Only one intact pass covers the whole span. Add another.');
  const cells = passes.flatMap(({ profile }) => {
    const residual = residualOf(profile, crop(align(profile, baseline), 0, baseline.heightsMm.length), baseline);
    const scans = classify(bandsOf(residual.valuesMm, noise, FLOOR_MM), network);
    const { features } = explain({ residual, scans, noise, floorMm: FLOOR_MM });
    return features.length > 0 ? residual.first + maxBy(features, explained).shape.centre : [];
  });
  if (cells.length === 0) {
    throw new InputError(`No pass of "${name}" differs locally from the intact ones, so there is no site to cut at.`);
  }
  return median(cells);
}
