import { scaleLinear, scaleLog, scaleUtc } from 'd3-scale';
import { createContext, type VNode } from 'preact';
import { useContext, useId } from 'preact/hooks';
import { HOUR_MS } from '../../streams/model/time.js';
import { figure, isKnown, type Maybe, timeTicks } from './format.js';

/** The room that a drawing has, in pixels. The page measures it; the report leaves it as it is. */
export const Width = createContext(680);

export type XY = readonly [x: number, y: Maybe];
export type Ink = 'accent' | 'reference' | 'alarm';

export interface Layer {
  name: string;
  /** A `guide` is a dashed line that does not widen the axes. `bars` come as their two top corners. */
  style: 'line' | 'underlay' | 'dots' | 'rings' | 'bars' | 'guide';
  ink: Ink;
  points: readonly XY[];
}

interface Axis {
  /** With its unit. */
  title: string;
  scale?: 'log' | 'time';
  /** Values that the axis covers, whatever the data. */
  covers?: number[];
}

interface PlotProps {
  label: string;
  x: Axis;
  y: Axis;
  layers: Layer[];
  height?: number;
}

interface Scale {
  place(value: number): number;
  ticks: [value: number, label: string][];
}

const MARGIN = { top: 26, right: 22, bottom: 42, left: 54 };
const TICK_SPACING = { x: 95, y: 45 };
const DOT_RADIUS = 3.5;

/** A still chart as plain SVG, which looks the same on the page and on paper. */
export function Plot({ label, x, y, layers, height = 240 }: PlotProps): VNode {
  const width = useContext(Width);
  const clip = useId();
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  const data = layers.flatMap(({ style, points }) => (style === 'guide' ? [] : points));
  const across = scaleOf(x, data, 0, [left, right], TICK_SPACING.x);
  const up = scaleOf(y, data, 1, [bottom, top], TICK_SPACING.y);
  return (
    <figure class="plot">
      <svg viewBox={`0 0 ${width} ${height}`} role="img" aria-label={label}>
        <clipPath id={clip}>
          <rect x={left - 5} y={top - 5} width={right - left + 10} height={bottom - top + 10} />
        </clipPath>
        {up.ticks.map(([value, text]) => (
          <g key={value} transform={`translate(0 ${up.place(value)})`}>
            <path class="rule" d={`M${left} 0H${right}`} />
            <text x={left - 8} dy="0.32em" text-anchor="end">
              {text}
            </text>
          </g>
        ))}
        {across.ticks.map(([value, text]) => (
          <g key={value} transform={`translate(${across.place(value)} ${bottom})`}>
            <path class="rule" d={`M0 5V${top - bottom}`} />
            <text y={18} text-anchor="middle">
              {text}
            </text>
          </g>
        ))}
        <text y={12}>{y.title}</text>
        <text x={(left + right) / 2} y={height - 5} text-anchor="middle">
          {x.title}
        </text>
        {layers.map((layer) => (
          <path
            key={layer.name}
            class={`${layer.style} ${layer.ink}`}
            clip-path={`url(#${clip})`}
            d={pathOf(layer, across, up, bottom)}
          />
        ))}
      </svg>
      {layers.length > 1 && <Legend layers={layers} />}
    </figure>
  );
}

export function Legend({ layers }: { layers: Omit<Layer, 'points'>[] }): VNode {
  return (
    <figcaption class="legend">
      {layers.map(({ name, style, ink }) => (
        <span key={name}>
          <svg viewBox="-10 -6 20 12" aria-hidden="true">
            <path class={`${style} ${ink}`} d={style === 'dots' || style === 'rings' ? dot(0, 0) : 'M-10 0H10'} />
          </svg>
          {name}
        </span>
      ))}
    </figcaption>
  );
}

function scaleOf(axis: Axis, data: XY[], coordinate: 0 | 1, range: [number, number], spacing: number): Scale {
  const values = [...data.map((point) => point[coordinate]), ...(axis.covers ?? [])].filter(isKnown);
  const low = values.reduce((a, b) => Math.min(a, b), values[0] ?? 1);
  const high = values.reduce((a, b) => Math.max(a, b), low);
  const count = Math.max(2, Math.floor(Math.abs(range[1] - range[0]) / spacing));
  if (axis.scale === 'time') {
    const place = scaleUtc(low < high ? [low, high] : [low - HOUR_MS, high + HOUR_MS], range);
    const ticks = place.ticks(count).map(Number);
    return { place, ticks: timeTicks(ticks).map((text, index) => [ticks[index], text]) };
  }
  if (axis.scale === 'log') {
    const place = scaleLog([low, high], range).nice();
    const decades = place.ticks(count).filter((value) => value.toExponential(0).startsWith('1e'));
    return { place, ticks: decades.map((value) => [value, value < 1e5 ? figure(value) : value.toExponential(0)]) };
  }
  const place = scaleLinear(low < high ? [low, high] : [low - 1, high + 1], range).nice(2 * count);
  const format = place.tickFormat(count);
  return { place, ticks: place.ticks(count).map((value) => [value, format(value)]) };
}

function pathOf({ style, points }: Layer, across: Scale, up: Scale, floor: number): string {
  const tenths = (pixels: number): number => Math.round(pixels * 10) / 10;
  const steps = points.map(([xValue, yValue], index) => {
    if (!isKnown(yValue)) return '';
    const [x, y] = [tenths(across.place(xValue)), tenths(up.place(yValue))];
    if (style === 'dots' || style === 'rings') return dot(x, y);
    if (style === 'bars') return index % 2 === 0 ? `M${x} ${floor}V${y}` : `H${x}V${floor}Z`;
    // The line breaks at a missing value, and a value between two gaps still shows.
    return isKnown(points[index - 1]?.[1]) ? `L${x} ${y}` : `M${x} ${y}h0`;
  });
  return steps.join('');
}

function dot(x: number, y: number): string {
  const halfTurn = (dx: number): string => `a${DOT_RADIUS} ${DOT_RADIUS} 0 1 0 ${dx} 0`;
  return `M${x - DOT_RADIUS} ${y}${halfTurn(2 * DOT_RADIUS)}${halfTurn(-2 * DOT_RADIUS)}`;
}
