import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Measurement, Point } from '../../../streams/model/measurements/define.js';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../streams/model/time.js';
import { instant, isKnown } from '../../present/format.js';
import { call } from '../data/api.js';
import { useLoaded } from '../data/resource.js';
import { withQuery } from '../data/route.js';
import { Problem } from './layout.js';
import { type Period, TimeChart, type TimeSeries } from './time-chart.js';

export interface Line<Field extends string> extends Omit<TimeSeries, 'values'> {
  /** A stored field, or a constant level. */
  of: Field | number;
  /** Turns what is stored into the axis's unit. */
  factor?: number;
}

interface HistoryChartProps<Field extends string> {
  label: string;
  axis: string;
  structure: string;
  measurement: Measurement<Field>;
  tag?: string;
  lines: Line<Field>[];
  /** The times of the first and the latest data. */
  extent: Period;
}

const SPANS = { Hour: HOUR_MS, Day: DAY_MS, Month: 30 * DAY_MS, All: Number.POSITIVE_INFINITY };
const STEPS = 600;
const SHORTEST_SPAN_MS = MINUTE_MS;
const REFRESH_MS = 5000;
/** Rows this many times further apart than usual have a gap between them. */
const GAP_RATIO = 5;

/** Stored history. It follows the latest data until it is zoomed, and each zoom fetches finer steps. */
export function HistoryChart<Field extends string>(props: HistoryChartProps<Field>): VNode {
  const { label, axis, structure, measurement, tag, lines } = props;
  const [view, setView] = useState<number | Period>(SPANS.All);
  const extent = useRef(props.extent);
  extent.current = props.extent;

  const load = async (): Promise<{ period: Period; points: Point[] }> => {
    const period = periodOf(view, extent.current);
    const [from, to] = [period[0], period[1] + 1].map((timeMs) => new Date(timeMs).toISOString());
    const stepMs = String(Math.ceil((period[1] - period[0]) / STEPS));
    const query = { measurement: measurement.name, tag, from, to, stepMs };
    return {
      period,
      ...(await call<{ points: Point[] }>('GET', withQuery(`/structures/${structure}/history`, query))),
    };
  };
  const key = JSON.stringify([structure, measurement.name, tag, String(view)]);
  const { value, error } = useLoaded(key, load, { on: `structure ${structure}`, everyMs: REFRESH_MS });
  const { period = periodOf(view, props.extent), points = [] } = value ?? {};

  const rows = withGaps(points, period);
  const series = lines.map(({ of, factor = 1, ...line }): TimeSeries => {
    const values = rows.map(({ fields }) => (typeof of === 'number' ? of : fields[of]));
    return { ...line, values: values.map((stored) => (isKnown(stored) ? stored * factor : null)) };
  });
  const zoomBy = (factor: number): void => {
    const [middleMs, halfMs] = [(period[0] + period[1]) / 2, (period[1] - period[0]) / 2];
    setView([middleMs - factor * halfMs, middleMs + factor * halfMs]);
  };
  const panBy = (share: number): void => {
    const shiftMs = share * (period[1] - period[0]);
    setView([period[0] + shiftMs, period[1] + shiftMs]);
  };
  const moves: [sign: string, name: string, move: () => void][] = [
    ['‹', 'Earlier', () => panBy(-0.5)],
    ['−', 'Zoom out', () => zoomBy(2)],
    ['+', 'Zoom in', () => zoomBy(0.5)],
    ['›', 'Later', () => panBy(0.5)],
  ];
  return (
    <>
      <Problem message={error} />
      <TimeChart
        label={label}
        axis={axis}
        period={period}
        timesMs={rows.map(({ timeMs }) => timeMs)}
        series={series}
        onZoom={setView}
      />
      <div class="tools spread">
        <div class="segments">
          {Object.entries(SPANS).map(([name, spanMs]) => (
            <button key={name} type="button" aria-pressed={view === spanMs} onClick={() => setView(spanMs)}>
              {name}
            </button>
          ))}
        </div>
        <p class="hint period">
          {value && points.length === 0 ? 'Nothing is stored from' : 'From'} {instant(period[0])}
        </p>
        <div class="segments">
          {moves.map(([sign, name, move]) => (
            <button key={name} type="button" aria-label={name} title={name} onClick={move}>
              {sign}
            </button>
          ))}
        </div>
      </div>
    </>
  );
}

function periodOf(view: number | Period, [firstMs, lastMs]: Period): Period {
  const [fromMs, toMs] = typeof view === 'number' ? [view === SPANS.All ? firstMs : lastMs - view, lastMs] : view;
  const endMs = Math.ceil(Math.max(firstMs, Math.min(toMs, lastMs)));
  return [Math.floor(Math.min(fromMs, endMs - SHORTEST_SPAN_MS)), endMs];
}

/** Adds an empty row at each end and within each gap, so that no line is drawn through time with no data. */
function withGaps(points: Point[], [fromMs, toMs]: Period): Pick<Point, 'timeMs' | 'fields'>[] {
  const spacings = points.map(({ timeMs }, index) => timeMs - (points[index - 1]?.timeMs ?? timeMs));
  const usualMs = spacings.toSorted((a, b) => a - b)[Math.floor(spacings.length / 2)];
  const rows = points.flatMap((point, index) =>
    spacings[index] > GAP_RATIO * usualMs ? [{ timeMs: point.timeMs - usualMs, fields: {} }, point] : [point],
  );
  const startMs = Math.min(fromMs, points[0]?.timeMs ?? fromMs) - 1;
  return [{ timeMs: startMs, fields: {} }, ...rows, { timeMs: toMs + 1, fields: {} }];
}
