import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { figure, instant, type Maybe, timeTicks } from '../../present/format.js';
import { type Ink, Legend, Width } from '../../present/plot.js';

export interface TimeSeries {
  name: string;
  values: Maybe[];
  ink: Ink;
  /** `faint` is background: thin, and left out of the legend and the readout. */
  style: 'line' | 'guide' | 'faint';
}

export type Period = [fromMs: number, toMs: number];

interface TimeChartProps {
  label: string;
  /** What the vertical axis shows, with its unit. */
  axis: string;
  period: Period;
  timesMs: number[];
  series: TimeSeries[];
  onZoom?(period: Period): void;
}

const HEIGHT = 220;
const COLOURS = { accent: '--accent', reference: '--muted', alarm: '--critical' };

const darkScheme = matchMedia('(prefers-color-scheme: dark)');
const isDark = signal(darkScheme.matches);
darkScheme.addEventListener('change', ({ matches }) => {
  isDark.value = matches;
});

/** A chart on a canvas, for data that keeps changing. New data redraws it; only new series or colours rebuild it. */
export function TimeChart(props: TimeChartProps): VNode {
  const { label, axis, timesMs, series } = props;
  const width = useContext(Width);
  const frame = useRef<HTMLDivElement>(null);
  const readout = useRef<HTMLSpanElement>(null);
  const chart = useRef<uPlot>(null);
  const latest = useRef(props);
  latest.current = props;

  const shape = JSON.stringify(series.map(({ style, ink }) => [style, ink]));
  useLayoutEffect(() => {
    const options = optionsFor(() => latest.current, width, readout.current as HTMLElement);
    const created = new uPlot(options, [[], ...series.map(() => [])], frame.current as HTMLElement);
    chart.current = created;
    return () => created.destroy();
  }, [shape, width, isDark.value]);
  useLayoutEffect(() => chart.current?.setData([timesMs, ...series.map(({ values }) => values)]));

  const named = series.filter(
    (one, index): one is TimeSeries & { style: 'line' | 'guide' } =>
      one.style !== 'faint' && series.findIndex(({ name }) => name === one.name) === index,
  );
  return (
    <figure class="time-chart">
      <p class="axis-title">
        <span>{axis}</span>
        <span ref={readout} />
      </p>
      <div ref={frame} role="img" aria-label={label} />
      <p class="axis-title across">Time (UTC)</p>
      {named.length > 1 && <Legend layers={named} />}
    </figure>
  );
}

function optionsFor(props: () => TimeChartProps, width: number, readout: HTMLElement): uPlot.Options {
  const page = getComputedStyle(document.documentElement);
  const colour = (name: string): string => page.getPropertyValue(name);
  const rule = { stroke: colour('--line'), width: 1 };
  const axis = { stroke: colour('--muted'), font: `12px ${page.fontFamily}`, grid: rule, ticks: { ...rule, size: 5 } };
  return {
    width,
    height: HEIGHT,
    ms: 1,
    tzDate: (timeMs) => uPlot.tzDate(new Date(timeMs), 'Etc/UTC'),
    padding: [8, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: Boolean(props().onZoom), setScale: false } },
    scales: { x: { range: () => props().period } },
    axes: [
      { ...axis, size: 28, space: 85, values: (_, ticks) => timeTicks(ticks) },
      { ...axis, size: 58, values: (_, ticks) => ticks.map((tick) => tickLabel(tick)) },
    ],
    series: [
      {},
      ...props().series.map(({ ink, style }): uPlot.Series => {
        const stroke = colour(style === 'faint' ? '--faint' : COLOURS[ink]);
        const points =
          style === 'line' ? { size: 4, space: 12, fill: stroke, filter: isolatedPoints } : { show: false };
        return { stroke, points, width: style === 'faint' ? 1 : 1.5, dash: style === 'guide' ? [6, 4] : undefined };
      }),
    ],
    hooks: {
      setCursor: [({ cursor }) => readout.replaceChildren(describeAt(props(), cursor.idx))],
      setSelect: [(chart) => zoomToSelection(chart, props())],
    },
  };
}

/** Close ticks need more digits than a figure in a table. */
function tickLabel(value: number): string {
  return Math.abs(value) < 1e-3 ? figure(value) : value.toLocaleString('en', { maximumSignificantDigits: 6 });
}

/** A value between two gaps has no line to show it. */
function isolatedPoints({ data }: uPlot, series: number, showsAll: boolean): number[] | null {
  const values = data[series] as Maybe[];
  const isAlone = (index: number): boolean => values[index - 1] == null && values[index + 1] == null;
  return showsAll ? null : [...values.keys()].filter(isAlone);
}

function describeAt({ timesMs, series }: TimeChartProps, index: Maybe): string {
  if (index == null) return '';
  const lines = series.filter(({ style }) => style === 'line');
  return `${instant(timesMs[index])}: ${lines.map(({ values }) => figure(values[index])).join(', ')}`;
}

function zoomToSelection(chart: uPlot, { onZoom }: TimeChartProps): void {
  const { left, width } = chart.select;
  if (width > 0) onZoom?.([chart.posToVal(left, 'x'), chart.posToVal(left + width, 'x')]);
  chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
}
