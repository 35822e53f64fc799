import type { VNode } from 'preact';
import type { PairPlot } from '../../streams/strain/crack/evidence.js';
import { type Layer, Plot, type XY } from './plot.js';

/** A pair's points before and now, with the line by which the logistic regression tells them apart. */
export function PairChart({ plot, gauge, partner }: { plot: PairPlot; gauge: string; partner: string }): VNode {
  const pointsOf = (rows: number[][]): XY[] => rows.map(([x, y]) => [x, y]);
  const layers: Layer[] = [
    { name: 'Baseline', style: 'rings', ink: 'reference', points: pointsOf(plot.baseline) },
    { name: 'Current', style: 'dots', ink: 'accent', points: pointsOf(plot.current) },
  ];
  const { slope } = plot;
  if (slope !== null) {
    const beyond = 2 * Math.max(0, ...[...plot.baseline, ...plot.current].map(([x]) => x));
    const points = [0, beyond].map((x): XY => [x, slope * x]);
    layers.push({ name: 'Decision line', style: 'guide', ink: 'alarm', points });
  }
  return (
    <Plot
      label={`${gauge} against ${partner}, in the baseline and now`}
      x={{ title: `${partner} (µε RMS)` }}
      y={{ title: `${gauge} (µε RMS)` }}
      layers={layers}
      height={320}
    />
  );
}
