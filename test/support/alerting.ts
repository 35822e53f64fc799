import type { Alert } from '../../streams/alerts/alert.js';
import { type Delivery, nextAttemptNumber, type SendResult } from '../../streams/alerts/delivery.js';
import type { AlertingAction } from '../../streams/alerts/messages.js';
import { type AlertingInput, type AlertingOutput, createAlertingStage } from '../../streams/alerts/stage.js';
import { deliveryTarget, type Target, type TargetInput } from '../../streams/alerts/target.js';
import type { Finding, FindingKind } from '../../streams/model/findings/index.js';
import { type StructureSettingsInput, structureSettings } from '../../streams/model/settings/index.js';
import { drive } from '../../streams/stage.js';

/** Sample time is years before wall time, so that a test notices when one is taken for the other. */
export const SAMPLE_MS = Date.UTC(2020, 4, 1, 12);
export const WALL_MS = Date.UTC(2026, 0, 1);
export const SIGNING_SECRET = `whsec_${Buffer.from('a secret for tests, 32 bytes long').toString('base64')}`;

const EXAMPLES = {
  crack: {
    channel: 'SG07',
    change: -0.11,
    onsetMs: SAMPLE_MS - 60_000,
    neighbours: [],
    severed: false,
    pairs: [],
    baselineVersion: 1,
  },
  deflection: { positionM: 4.85, lengthM: 0.2, sizeMm: -2, confidence: 0.99, nearestQuarter: '1/4', known: false },
  sag: { positionM: 10, sizeMm: -12, limitMm: 8, known: false },
  'strain-limit': { channel: 'SG07', peakMicrostrain: 520, limitMicrostrain: 500 },
  overload: { loadKg: 10_500, ratedLoadKg: 10_000 },
  'fatigue-life': { channel: 'SG07', lifeUsed: 0.8, limit: 0.8, estimated: 0 },
  'sensor-fault': { channel: 'SG12', fault: 'stuck' },
  'silent-logger': { channels: ['SG07', 'SG12'], lastSampleMs: SAMPLE_MS, silentS: 7200 },
  'bad-pass': { reason: 'it covers 40% of the span' },
  unexplained: { onsetMs: SAMPLE_MS - 14_400_000 },
} satisfies Record<FindingKind, object>;

/** An example finding, decided `atS` and last updated `updatedS` after SAMPLE_MS. */
export function finding<Kind extends FindingKind>(
  kind: Kind,
  {
    atS = 0,
    updatedS = atS,
    ...fields
  }: Partial<Extract<Finding, { kind: Kind }>> & { atS?: number; updatedS?: number } = {},
): Finding {
  const facts: { channel?: string } = { ...EXAMPLES[kind], ...(fields as object) };
  const times = { atMs: SAMPLE_MS + atS * 1000, updatedMs: SAMPLE_MS + updatedS * 1000 };
  return { kind, subject: facts.channel ?? kind, active: true, ...times, ...facts } as Finding;
}

export function target(id: string, fields: Partial<TargetInput> = {}): Target {
  const generic = { format: 'generic', url: 'http://127.0.0.1:1/', secret: SIGNING_SECRET };
  return deliveryTarget.parse({ id, ...(fields.format ? {} : generic), ...fields });
}

/** The alerting stage for one structure, with the views that the service builds from its output. */
export class AlertingRig {
  readonly stage = createAlertingStage(() => this.targets);
  readonly state;
  readonly outputs: AlertingOutput[] = [];
  readonly #alerts = new Map<string, Alert>();
  readonly #deliveries = new Map<string, Delivery>();
  readonly #run;
  #commands = 0;
  #heard = 0;
  nowMs = WALL_MS;

  constructor(
    public targets: Target[] = [target('ops')],
    settings: StructureSettingsInput = {},
  ) {
    this.state = this.stage.initial({
      structure: 'bridge',
      settings: structureSettings.parse(settings),
      settingsRevision: 0,
    });
    this.#run = drive(this.stage.operator(this.state));
    this.input({ type: 'tick', nowMs: this.nowMs });
  }

  get alerts() {
    return [...this.#alerts.values()];
  }

  get deliveries() {
    return [...this.#deliveries.values()];
  }

  input(input: AlertingInput) {
    const outputs = this.#run(input);
    for (const output of outputs) {
      this.outputs.push(output);
      if (output.type === 'alert') this.#alerts.set(output.alert.id, output.alert);
      if (output.type === 'delivery') this.#deliveries.set(output.delivery.id, output.delivery);
    }
    return outputs;
  }

  find(...findings: Finding[]) {
    return findings.flatMap((each) => this.input({ type: 'finding', finding: each }));
  }

  /** Lets wall time pass, in ticks of 5 s. */
  wait(seconds: number) {
    for (let passed = 0; passed < seconds; passed += 5) {
      this.nowMs += 5000;
      this.input({ type: 'tick', nowMs: this.nowMs });
    }
  }

  /** Returns the audit entry. */
  command(action: AlertingAction, comment?: string) {
    const issued = { id: `command-${++this.#commands}`, by: 'ada', atMs: this.nowMs, comment };
    const answer = this.input({ type: 'command', issued, ...action }).at(-1);
    if (answer?.type !== 'audit') throw new Error('the command was not answered');
    return answer.entry;
  }

  act(action: 'acknowledge' | 'close' | 'unshelve', index = 0) {
    return this.command({ action, alertId: this.alerts[index].id });
  }

  attempt(delivery: Delivery, result: SendResult) {
    const attempt = { ...result, number: nextAttemptNumber(delivery), atMs: this.nowMs };
    return this.input({ type: 'attempt', deliveryId: delivery.id, attempt });
  }

  /** Delivers what was queued since the last call, and returns it as "target event". */
  heard() {
    const fresh = this.deliveries.slice(this.#heard);
    this.#heard += fresh.length;
    for (const delivery of fresh) this.attempt(delivery, { outcome: 'delivered', detail: 'HTTP 200' });
    return fresh.map((delivery) => `${delivery.target} ${delivery.notice.event}`);
  }
}
