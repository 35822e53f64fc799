import { AnnotationQueryBuilder, QueryVariableBuilder } from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import type { Board } from '../board.js';
import { lines } from '../panels.js';

const JOB = 'job="$job"';

const promql = (expr: string, legend: string): DataqueryBuilder =>
  new DataqueryBuilder().expr(expr).legendFormat(legend).range();
const rate = (counter: string): string => `rate(${counter}{${JOB}}[$__rate_interval])`;
const chart: typeof lines = (options) => lines(options).min(0);

export const service: Board = {
  id: 'service',
  title: 'service health',
  source: 'prometheus',
  from: 'now-6h',
  variables: [new QueryVariableBuilder('job').label('Installation').query('label_values(spanwatch_ready, job)')],
  annotations: [
    new AnnotationQueryBuilder()
      .name('Service alerts')
      .iconColor('red')
      .expr(`ALERTS{alertstate="firing", ${JOB}}`)
      .titleFormat('{{alertname}}'),
  ],
  panels: [
    chart({
      title: 'Processes',
      description: 'One that is not ready has stalled or is catching up.',
      query: promql(`count(up{${JOB}})`, 'Known'),
      unit: 'count',
    }).withTarget(promql(`sum(spanwatch_ready{${JOB}})`, 'Ready')),
    chart({
      title: 'Lag',
      description: 'Records that each stage has yet to process.',
      query: promql(`sum by (stage) (spanwatch_lag_messages{${JOB}})`, '{{stage}}'),
      unit: 'count',
    }),
    chart({
      title: 'Strain readings',
      description: 'Readings that are written straight to Kafka are processed without being counted as accepted.',
      query: promql(`sum(${rate('spanwatch_accepted_readings_total')})`, 'Accepted'),
      unit: 'perSecond',
    }).withTarget(promql(`sum(${rate('spanwatch_readings_total')})`, 'Processed')),
    chart({
      title: 'Records processed',
      description: 'By stage, ticks of the clock included.',
      query: promql(`sum by (stage) (${rate('spanwatch_messages_total')})`, '{{stage}}'),
      unit: 'perSecond',
    }),
    chart({
      title: 'Dead letters',
      description: 'Since each process started. One in the alerting stage may be an alert that was never raised.',
      query: promql(`sum by (stage) (spanwatch_dead_letters_total{${JOB}})`, '{{stage}}'),
      unit: 'count',
    }),
    chart({
      title: 'Failed deliveries',
      description: 'Attempts, by target, since each process started.',
      query: promql(`sum by (target) (spanwatch_delivery_failures_total{${JOB}})`, '{{target}}'),
      unit: 'count',
    }),
    chart({
      title: 'CPU',
      description: '100% is one core.',
      query: promql(rate('process_cpu_seconds_total'), '{{instance}}'),
      unit: 'share',
    }),
    chart({
      title: 'Memory',
      description: 'Resident. In the embedded mode it includes mapped pages of the data folder.',
      query: promql(`process_resident_memory_bytes{${JOB}}`, '{{instance}}'),
      unit: 'bytes',
    }),
  ],
};
