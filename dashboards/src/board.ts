import type { Builder } from '@grafana/grafana-foundation-sdk/cog';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { STRUCTURE_TAG } from '../../src/adapters/influx/points.js';
import type { Measurement } from '../../streams/model/measurements/define.js';
import { alertChange } from '../../streams/model/measurements/service.js';
import { chosen, influxQuery } from './influxql.js';

const TAG = 'spanwatch';

export type Source = 'influxdb' | 'prometheus';

export interface Board {
  /** Names the file and the address. */
  id: string;
  title: string;
  source: Source;
  from: string;
  variables: dashboard.QueryVariableBuilder[];
  annotations: dashboard.AnnotationQueryBuilder[];
  panels: Builder<dashboard.Panel>[];
}

export function uidOf(id: string): string {
  return `${TAG}-${id}`;
}

/** Adds what the SDK leaves unset: panel ids, query ids, each part's data source and when variables are refreshed. */
export function build({ id, title, source, from, variables, annotations, panels }: Board): dashboard.Dashboard {
  const datasource = { type: source, uid: `$${source}` };
  const builder = new dashboard.DashboardBuilder(`Spanwatch: ${title}`)
    .uid(uidOf(id))
    .tags([TAG])
    .readonly()
    .refresh('1m')
    .time({ from, to: 'now' })
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .link(
      new dashboard.DashboardLinkBuilder('Spanwatch')
        .type(dashboard.DashboardLinkType.Dashboards)
        .tags([TAG])
        .includeVars(true),
    )
    .withVariable(new dashboard.DatasourceVariableBuilder(source).label('Data source').type(source))
    .annotations(annotations.map((annotation) => annotation.datasource(datasource).enable(true)));
  for (const variable of variables) {
    variable.datasource(datasource).allowCustomValue(false).refresh(dashboard.VariableRefresh.OnDashboardLoad);
    builder.withVariable(variable.sort(dashboard.VariableSort.NaturalAsc));
  }
  for (const [index, panel] of panels.entries()) {
    const { targets = [], ...built } = panel.build();
    const numbered = targets.map((target, order) => ({ ...target, datasource, refId: `Q${order + 1}` }));
    builder.withPanel({ build: () => ({ ...built, id: index + 1, datasource, targets: numbered }) });
  }
  return builder.build();
}

export function anyOf(variable: dashboard.QueryVariableBuilder): dashboard.QueryVariableBuilder {
  return variable.multi(true).includeAll(true).allValue('.*').current({ text: 'All', value: '$__all' });
}

/** Lists every structure, so that one with no data for a dashboard shows none, and not another structure's. */
export function structureVariable(): dashboard.QueryVariableBuilder {
  return new dashboard.QueryVariableBuilder(STRUCTURE_TAG)
    .label('Structure')
    .query(`SHOW TAG VALUES WITH KEY = "${STRUCTURE_TAG}"`);
}

export function gaugeVariable({ tag }: Measurement & { tag: 'channel' }): dashboard.QueryVariableBuilder {
  const query = `SHOW TAG VALUES WITH KEY = "${tag}" WHERE ${chosen(STRUCTURE_TAG)}`;
  return anyOf(new dashboard.QueryVariableBuilder(tag).label('Gauge').query(query));
}

export function alertAnnotations(): dashboard.AnnotationQueryBuilder[] {
  const { name, tag } = alertChange;
  const field: keyof typeof alertChange.fields = 'open';
  const annotation = (title: string, color: string, open: 0 | 1): dashboard.AnnotationQueryBuilder => {
    const query = `SELECT "${field}", "${tag}", "${STRUCTURE_TAG}" FROM "${name}" WHERE ${chosen(STRUCTURE_TAG)} AND "${field}" = ${open} AND $timeFilter`;
    const target = influxQuery(query, {
      refId: 'Anno',
      fromAnnotations: true,
      textColumn: tag,
      tagsColumn: STRUCTURE_TAG,
    });
    return new dashboard.AnnotationQueryBuilder().name(title).iconColor(color).target(target);
  };
  return [annotation('Alert opened', 'red', 1), annotation('Alert closed', 'blue', 0)];
}
