import type { Builder, Dataquery } from '@grafana/grafana-foundation-sdk/cog';
import { STRUCTURE_TAG } from '../../src/adapters/influx/points.js';
import type { Measurement } from '../../streams/model/measurements/define.js';

export type Query = Builder<Dataquery>;
export type Aggregate = 'min' | 'max' | 'mean' | 'sum' | 'last';
/** Fields of a measurement, each with the name to show. One that the catalogue lacks does not compile. */
type Labels<Field extends string> = Partial<Record<NoInfer<Field>, string>>;

/** The SDK has no builder for InfluxDB. */
export function influxQuery(query: string, options: Record<string, string | boolean>): Query {
  return { build: () => ({ query, rawQuery: true, ...options, _implementsDataqueryVariant: () => undefined }) };
}

/** Holds a tag to the variable of the same name. As an escaped pattern, a gauge's name stays text whatever it holds. */
export function chosen(tag: string): string {
  return `"${tag}" =~ /^\${${tag}:regex}$/`;
}

/** The chosen structure, and the chosen gauges where the measurement has them. */
function scope({ tag }: Measurement): string {
  return [STRUCTURE_TAG, ...(tag === 'channel' ? [tag] : [])].map(chosen).join(' AND ');
}

function columns(labels: Labels<string>, aggregate?: Aggregate): string {
  return Object.entries(labels)
    .map(([field, label]) => `${aggregate ? `${aggregate}("${field}")` : `"${field}"`} AS "${label}"`)
    .join(', ');
}

/** A line for each field and tag value. Steps with no data are gaps. */
export function overTime<Field extends string>(
  measurement: Measurement<Field>,
  aggregate: Aggregate,
  labels: Labels<Field>,
): Query {
  const { name, tag } = measurement;
  const groups = ['time($__interval)', ...(tag ? [`"${tag}"`] : [])].join(', ');
  return influxQuery(
    `SELECT ${columns(labels, aggregate)} FROM "${name}" WHERE ${scope(measurement)} AND $timeFilter GROUP BY ${groups} fill(null)`,
    { resultFormat: 'time_series', alias: tag ? `$tag_${tag} $col` : '$col' },
  );
}

/** Every row, for events such as passes, which must not be averaged away. */
export function everyRow<Field extends string>(measurement: Measurement<Field>, labels: Labels<Field>): Query {
  return influxQuery(
    `SELECT ${columns(labels)} FROM "${measurement.name}" WHERE ${scope(measurement)} AND $timeFilter`,
    { resultFormat: 'time_series', alias: '$col' },
  );
}

/**
 * The newest row of each series, with its time. It ignores the time range, or a structure that fell silent or has an
 * old alert would drop out of view.
 */
export function newestRows<Field extends string>(measurement: Measurement<Field>, labels: Labels<Field>): Query {
  const { name, tag = STRUCTURE_TAG } = measurement;
  return table(
    `SELECT ${columns(labels)} FROM "${name}" WHERE ${scope(measurement)} GROUP BY "${tag}" ORDER BY time DESC LIMIT 1`,
  );
}

/** For each structure, the newest value of whichever gauge is the latest or the highest, with its time. */
export function acrossGauges<Field extends string>(
  { name, tag }: Measurement<Field>,
  selector: 'last' | 'max',
  field: NoInfer<Field>,
  label: string,
): Query {
  const newest = `SELECT last("${field}") AS "${field}" FROM "${name}" WHERE ${chosen(STRUCTURE_TAG)} GROUP BY "${STRUCTURE_TAG}", "${tag}"`;
  return table(`SELECT ${columns({ [field]: label }, selector)} FROM (${newest}) GROUP BY "${STRUCTURE_TAG}"`);
}

function table(query: string): Query {
  return influxQuery(query, { resultFormat: 'table' });
}
