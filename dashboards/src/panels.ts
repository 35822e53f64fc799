import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as table from '@grafana/grafana-foundation-sdk/table';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';
import type { Query } from './influxql.js';

const UNITS = {
  microstrain: 'suffix: µε',
  mm: 'suffix: mm',
  mpa: 'suffix: MPa',
  years: 'suffix: years',
  celsius: 'celsius',
  share: 'percentunit',
  count: 'locale',
  perSecond: 'cps',
  bytes: 'bytes',
} as const;

export const FULL_WIDTH = 24;
const HALF_WIDTH = 12;
const HEIGHT = 9;
/** What Grafana calls a table's time column. */
export const TIME_COLUMN = 'Time';

interface Panel {
  title: string;
  description: string;
  query: Query;
}

interface Chart extends Panel {
  unit: keyof typeof UNITS;
}

interface Table extends Panel {
  /** The unit of each column that is not a count. */
  units?: Record<string, keyof typeof UNITS>;
  /** The column whose highest value comes first, or for the time the oldest. */
  worstFirst: string;
}

function described<Builder extends timeseries.PanelBuilder | table.PanelBuilder>(
  builder: Builder,
  { title, description, query }: Panel,
): Builder {
  builder.title(title).description(description).withTarget(query).span(HALF_WIDTH).height(HEIGHT);
  return builder;
}

export function lines(chart: Chart): timeseries.PanelBuilder {
  return described(new timeseries.PanelBuilder(), chart)
    .unit(UNITS[chart.unit])
    .showPoints(common.VisibilityMode.Auto)
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(
      new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
    );
}

/** For values that come now and then. A line between them would claim to know what happened meanwhile. */
export function dots(chart: Chart): timeseries.PanelBuilder {
  return lines(chart).drawStyle(common.GraphDrawStyle.Points).pointSize(5);
}

export function rows(options: Table): table.PanelBuilder {
  const { units = {}, worstFirst } = options;
  const panel = described(new table.PanelBuilder(), options)
    .noValue('unknown')
    .sortBy([new common.TableSortByFieldStateBuilder().displayName(worstFirst).desc(worstFirst !== TIME_COLUMN)])
    .overrideByName(TIME_COLUMN, [{ id: 'unit', value: 'dateTimeFromNow' }]);
  for (const [column, unit] of Object.entries(units))
    panel.overrideByName(column, [{ id: 'unit', value: UNITS[unit] }]);
  return panel;
}

/** Colours a column from a value up. Nothing is ever green, since no reading shows that a structure is safe. */
export function colouredFrom(value: number, color: 'red' | 'orange'): dashboard.DynamicConfigValue[] {
  const steps = [
    { value: null, color: 'transparent' },
    { value, color },
  ];
  return [
    { id: 'thresholds', value: { mode: dashboard.ThresholdsMode.Absolute, steps } },
    { id: 'custom.cellOptions', value: { type: common.TableCellDisplayMode.ColorBackground } },
  ];
}
