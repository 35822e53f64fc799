import type { ClassifiedPass } from './messages.js';
import { scoreCurve } from './scan.js';
import { blockMeans, highPass, tabulate } from './series.js';
import type { Curves } from './state.js';
import { positionOf } from './verdict.js';

const CURVE_POINTS = 1000;
/** The drawn residual keeps what is shorter than about this many cells. */
const DRAWN_TREND_CELLS = 601;

export function curvesOf(pass: ClassifiedPass): Curves {
  const { valuesMm, deckMm } = pass.residual;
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
    residualMm: blockPeaks(highPass(valuesMm, DRAWN_TREND_CELLS), block),
    score: blockPeaks(scoreCurve(pass.scans, valuesMm.length), block),
  };
}

/** The value farthest from zero in each block, so that a short defect stays visible on a long span. */
function blockPeaks(values: Float64Array, size: number): Float64Array {
  return tabulate(Math.floor(values.length / size), (block) =>
    values.subarray(block * size, (block + 1) * size).reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a)),
  );
}
