import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';

export class Metrics {
  readonly registry = new Registry();
  readonly accepted = this.counter('accepted_readings_total', 'Strain readings made durable by this process.');
  readonly readings = this.counter('readings_total', 'Strain readings taken through the pipeline.');
  readonly messages = this.counter('messages_total', 'Log records processed.', 'stage');
  readonly deadLetters = this.counter('dead_letters_total', 'Records that could not be used.', 'stage');
  readonly deliveryFailures = this.counter('delivery_failures_total', 'Failed attempts to deliver.', 'target');
  readonly lag = new Gauge({
    name: 'spanwatch_lag_messages',
    help: 'Log records still to be processed.',
    labelNames: ['stage', 'partition'],
    registers: [this.registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  /** A stalled worker stops updating its lag, so only this shows it. */
  reportReadiness(isReady: () => boolean): void {
    const ready = new Gauge({
      name: 'spanwatch_ready',
      help: '1 while every role has caught up and is making progress.',
      registers: [this.registry],
      collect: (): void => ready.set(Number(isReady())),
    });
  }

  private counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: `spanwatch_${name}`, help, labelNames, registers: [this.registry] });
  }
}
