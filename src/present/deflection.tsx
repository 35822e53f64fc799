import type { VNode } from 'preact';
import type { DeflectionReport } from '../../streams/deflection/report.js';
import type { Curves, SagSample } from '../../streams/deflection/state.js';
import { counted, figure } from './format.js';
import { type Layer, Plot, type XY } from './plot.js';
import type { Fact } from './table.js';

export function deflectionFacts({ baseline, passes, badPasses, detectableMm, sagTrend }: DeflectionReport): Fact[] {
  const learned = baseline.closed
    ? `Version ${baseline.version}, from ${counted(baseline.passes, 'pass', 'passes')}`
    : `Learning: ${baseline.passes} of ${baseline.neededPasses} passes`;
  return [
    ['Deflection baseline', learned],
    ['Span', figure(baseline.spanM, 'm')],
    ['Passes', `${passes}${badPasses > 0 ? `, of which ${badPasses} not judged` : ''}`],
    ['Smallest detectable defect', figure(detectableMm, 'mm')],
    ['Latest sag (−) or rise (+)', figure(sagTrend.at(-1)?.sagMm, 'mm')],
  ];
}

/** JSON turns the curves into lists, with null for NaN; both forms draw alike. */
function along({ positionM }: Curves, values: ArrayLike<number | null>): XY[] {
  return Array.from(positionM, (position, index) => [position, values[index]]);
}

const SPAN_AXIS = { title: 'Position along the span (m)' };

export function PassChart({ curves }: { curves: Curves }): VNode {
  return (
    <Plot
      label="The pass over its baseline"
      x={SPAN_AXIS}
      y={{ title: 'Deflection (mm)' }}
      layers={[
        { name: 'Baseline', style: 'underlay', ink: 'reference', points: along(curves, curves.baselineMm) },
        { name: 'Pass', style: 'line', ink: 'accent', points: along(curves, curves.passMm) },
      ]}
    />
  );
}

/** The residual, with the CNN's score beneath it on the same positions. */
export function ResidualChart({ curves, defectsAtM }: { curves: Curves; defectsAtM: number[] }): VNode {
  const residual = along(curves, curves.residualMm);
  const layers: Layer[] = [{ name: 'Residual', style: 'line', ink: 'accent', points: residual }];
  if (defectsAtM.length > 0) {
    const points = defectsAtM.map((placeM): XY => [placeM, residual.find(([position]) => position >= placeM)?.[1]]);
    layers.push({ name: 'Defect', style: 'dots', ink: 'alarm', points });
  }
  const score = along(curves, curves.score).map(
    ([position, share]): XY => [position, share == null ? null : 100 * share],
  );
  return (
    <>
      <Plot
        label="The pass less its baseline"
        x={SPAN_AXIS}
        y={{ title: 'Residual (mm)' }}
        layers={layers}
        height={280}
      />
      <Plot
        label="The CNN's score along the span"
        x={SPAN_AXIS}
        y={{ title: 'CNN score for a defect (%)', covers: [0, 100] }}
        layers={[{ name: 'Score', style: 'line', ink: 'accent', points: score }]}
        height={200}
      />
      <p class="muted">
        The score judges shape alone. A place is a defect only if its residual also stands clear of the noise.
      </p>
    </>
  );
}

/** Passes from files may have no dates, and are then counted instead. */
export function SagChart({ trend, dated }: { trend: SagSample[]; dated: boolean }): VNode {
  const xOf = ({ timeMs }: SagSample, index: number): number => (dated ? timeMs : index + 1);
  const limit = (sign: number): XY[] => trend.map((one, index) => [xOf(one, index), one.limitMm && sign * one.limitMm]);
  const limits = [...limit(1), [0, null] as const, ...limit(-1)];
  return (
    <Plot
      label="Sag of each pass"
      x={dated ? { title: 'Time (UTC)', scale: 'time' } : { title: 'Pass, in order', covers: [0, 5] }}
      y={{ title: 'Sag (−) or rise (+) against baseline (mm)', covers: limits.flatMap(([, mm]) => mm ?? []) }}
      layers={[
        { name: 'Pass', style: 'dots', ink: 'accent', points: trend.map((one, index) => [xOf(one, index), one.sagMm]) },
        { name: 'Limit', style: 'guide', ink: 'alarm', points: limits },
      ]}
    />
  );
}
