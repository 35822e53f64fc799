import type { TargetedMouseEvent, VNode } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import { pairAccuracies } from '../../../../streams/strain/crack/evidence.js';
import type { CrackEvidence } from '../../../../streams/strain/crack/report.js';
import { percent } from '../../../present/format.js';
import { shortened } from '../../../present/gauge-map.js';
import { Width } from '../../../present/plot.js';
import { choose } from '../../data/route.js';

interface PairMatrixProps {
  evidence: CrackEvidence;
  limit: number;
  gauge: string;
  /** Without one, the virtual partner. */
  partner?: string;
}

const CHANCE = 0.5;
const LARGEST_CELL = 36;
const LINE_HEIGHT = 12;
const CHARACTER_WIDTH = 6.6;
const VIRTUAL = 'Virtual';

/** Rows are gauges. Columns are the same gauges, and then each row's virtual partner. */
export function PairMatrix({ evidence, limit, gauge, partner }: PairMatrixProps): VNode {
  const { channels } = evidence;
  const floors = [CHANCE, (CHANCE + limit) / 2, limit, (limit + 1) / 2];
  const paths = useMemo(() => cellPaths(evidence, floors), [evidence, limit]);

  const columns = [...channels, VIRTUAL].map(shortened);
  const margin = CHARACTER_WIDTH * Math.max(...columns.map(({ length }) => length)) + 6;
  const cell = Math.min(LARGEST_CELL, (useContext(Width) - margin) / columns.length);
  const row = channels.indexOf(gauge);
  const column = partner ? channels.indexOf(partner) : channels.length;
  const stride = Math.ceil(LINE_HEIGHT / cell);
  // Where names would crowd, every few are shown, counted from the chosen one.
  const isNamed = (index: number, chosen: number): boolean => (index - chosen) % stride === 0;

  const pick = ({ currentTarget, clientX, clientY }: TargetedMouseEvent<SVGSVGElement>): void => {
    const { left, top } = currentTarget.getBoundingClientRect();
    const [across, down] = [clientX - left, clientY - top].map((pixels) => Math.floor((pixels - margin) / cell));
    if (down >= 0 && down < channels.length) choose({ gauge: channels[down], partner: channels[across] });
  };
  return (
    <figure class="matrix">
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the lists of gauges and partners choose the same by keyboard */}
      <svg
        width={margin + cell * columns.length}
        height={margin + cell * channels.length}
        role="img"
        aria-label={`Matrix of pair accuracies for ${channels.length} gauges`}
        onClick={pick}
      >
        {columns.map((name, index) => (
          <g key={index}>
            {index < channels.length && isNamed(index, row) && (
              <text
                x={margin - 5}
                y={margin + (index + 0.5) * cell}
                text-anchor="end"
                class={index === row ? 'chosen' : ''}
              >
                {name}
              </text>
            )}
            {isNamed(index, column) && (
              <text
                transform={`translate(${margin + (index + 0.5) * cell} ${margin - 5}) rotate(-90)`}
                class={index === column ? 'chosen' : ''}
              >
                {name}
              </text>
            )}
          </g>
        ))}
        <g transform={`translate(${margin} ${margin}) scale(${cell})`}>
          {paths.map((path, level) => (
            <path key={level} class={`level-${level}`} d={path} />
          ))}
          {row >= 0 && <rect x={column} y={row} width={0.9} height={0.9} />}
        </g>
      </svg>
      <figcaption class="legend">
        {floors.map((floor, level) => (
          <span key={level}>
            <svg viewBox="0 0 20 12" aria-hidden="true">
              <path class={`level-${level}`} d="M0 0h20v12H0z" />
            </svg>
            from {percent(floor)}
            {level === 2 && ' (threshold)'}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}

/** One path for each level, in units of cells. A pair with nothing to compare is left blank. */
function cellPaths(evidence: CrackEvidence, floors: number[]): string[] {
  const paths = floors.map(() => '');
  const hasData = (index: number): boolean => evidence.current[index]?.length !== 0;
  for (const [row, real] of pairAccuracies(evidence).entries()) {
    for (const [column, accuracy] of [...real, evidence.virtual[row]?.accuracy].entries()) {
      if (accuracy === undefined || row === column || !hasData(row) || !hasData(column)) continue;
      const level = floors.findLastIndex((floor) => accuracy >= floor);
      paths[Math.max(0, level)] += `M${column} ${row}h.9v.9h-.9z`;
    }
  }
  return paths;
}
