import type { Feature } from './measure.js';
import type { ClassifiedPass } from './messages.js';
import { scoreCurve } from './scan.js';
import { blockMeans, highPass, tabulate } from './series.js';
import { addShape } from './shapes.js';
import type { Curves } from './state.js';
import { positionOf } from './verdict.js';

const CURVE_POINTS = 1000;
/** The drawn residual keeps what is shorter than about this many cells. */
const DRAWN_TREND_CELLS = 601;

export function curvesOf(pass: ClassifiedPass, features: readonly Feature[]): Curves {
  const { valuesMm, deckMm } = pass.residual;
  // Filtered with the rest, a pad would be drawn too low, and with a dip to either side.
  const bumpsMm = new Float64Array(valuesMm.length);
  for (const { shape, sizeMm } of features) if (shape.kind === 'bump') addShape(bumpsMm, shape, sizeMm);
  const restMm = valuesMm.map((value, i) => value - bumpsMm[i]);
  const drawnMm = highPass(restMm, DRAWN_TREND_CELLS).map((value, i) => value + bumpsMm[i]);
  const block = Math.ceil(valuesMm.length / CURVE_POINTS);
  const baselineMm = blockMeans(deckMm, block);
  const changeMm = blockMeans(valuesMm, block);
  return {
    timeMs: pass.timeMs,
    file: pass.source,
    reversed: pass.aligned.reversed,
    positionM: tabulate(baselineMm.length, (i) => positionOf(pass, (i + 0.5) * block - 0.5)),
    passMm: baselineMm.map((height, i) => height + changeMm[i]),
    baselineMm,
    residualMm: blockPeaks(drawnMm, block),
    score: blockPeaks(scoreCurve(pass.scans, valuesMm.length), block),
  };
}

/** The value farthest from zero in each block, so that a short defect stays visible on a long span. */
function blockPeaks(values: Float64Array, size: number): Float64Array {
  return tabulate(Math.floor(values.length / size), (block) =>
    values.subarray(block * size, (block + 1) * size).reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a)),
  );
}
