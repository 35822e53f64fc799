import type { Alert } from '../../../streams/alerts/alert.js';
import type { Delivery } from '../../../streams/alerts/delivery.js';
import { NO_STRUCTURE } from '../../../streams/alerts/messages.js';
import { type AlertingState, createAlertingStage } from '../../../streams/alerts/stage.js';
import { maskTarget } from '../../../streams/alerts/target.js';
import { InputError } from '../../../streams/model/input-error.js';
import { LIMITS } from '../../../streams/model/limits.js';
import { MEASUREMENTS } from '../../../streams/model/measurements/index.js';
import { DAY_MS } from '../../../streams/model/time.js';
import { decodeState } from '../checkpoint.js';
import type { History } from '../history.js';
import { encodePackedInput, SAVED } from '../inputs.js';
import type { Log, NewRecord, Topic } from '../log.js';
import { type Output, outputRecords } from '../outputs.js';
import { decodeJson, encodeJson, jsonRecord } from '../records.js';
import type { SettingsCommand } from '../settings-book.js';
import { STAGE_TOPICS, type StageName } from '../stages.js';
import type { Views } from '../views/index.js';
import { waitFor } from '../views/wait.js';

const CHECKPOINT_WAIT_MS = 60_000;
const POINTS_PER_RECORD = 2000;
const HISTORY_SLICE_MS = 7 * DAY_MS;

/** The records that give an empty service all that a running one has accepted. `views` must be following its log. */
export async function* exportRecords(log: Log, views: Views, history?: History): AsyncIterable<NewRecord> {
  // Detectors first: their findings are then in the log that alerting must reach before it saves.
  await Promise.all([checkpoint(log, views, 'strain'), checkpoint(log, views, 'deflection')]);
  yield* withoutOldSecrets(await copyOf(log, 'settings'));
  for (const stage of ['strain', 'deflection'] as const) {
    for await (const [structure, state] of log.checkpoints(stage)) yield restoring(stage, structure, state);
  }
  await checkpoint(log, views, 'alerting');
  const alerting = createAlertingStage(() => []);
  const ended = endedByStructure(views);
  for await (const [structure, state] of log.checkpoints('alerting')) {
    yield restoring('alerting', structure, state);
    yield* outputRecords(structure, alertsAndDeliveries(decodeState(alerting, state, structure), ended.get(structure)));
  }
  yield* await copyOf(log, 'audit');
  for (const topic of ['captures', 'pictures'] as const) {
    for (const [key, position] of [...views[topic]]) {
      const record = await log.read(topic, position);
      if (record) yield { topic, key, value: record.value };
    }
  }
  if (history) for (const structure of views.status.structures) yield* historyOf(history, structure);
}

/** Has the stage's workers save their state. An ask is answered even for a structure that the stage lacks. */
async function checkpoint(log: Log, { status }: Views, stage: StageName): Promise<void> {
  const structures = [NO_STRUCTURE, ...status.structures];
  const ask = { type: 'ask', document: SAVED };
  const asked = await log.append(structures.map((structure) => jsonRecord(STAGE_TOPICS[stage], structure, ask)));
  for (const [index, structure] of structures.entries()) {
    const saved = (): true | undefined =>
      (status.record(structure, stage, SAVED)?.offset ?? -1) >= asked[index].offset || undefined;
    if (!(await waitFor(status.changes, saved, CHECKPOINT_WAIT_MS))) {
      throw new InputError(`No ${stage} worker answered. A backup is taken from a running service.`);
    }
  }
}

function restoring(stage: StageName, structure: string, state: Uint8Array): NewRecord {
  return { topic: STAGE_TOPICS[stage], key: structure, value: encodePackedInput({ type: 'restore', state }) };
}

async function copyOf(log: Log, topic: Topic): Promise<NewRecord[]> {
  const records: NewRecord[] = [];
  const reader = await log.follow(topic, ({ key, value }) => records.push({ topic, key, value }));
  await reader.stop();
  return records;
}

/** A target that was later replaced or removed is needed only for the audit log, which shows it masked. */
function withoutOldSecrets(records: NewRecord[]): NewRecord[] {
  const commands = records.map(({ value }) => decodeJson<SettingsCommand>(value));
  const lastChangeOf = new Map<string, string>();
  for (const command of commands) {
    if (command.action === 'target.set') lastChangeOf.set(command.target.id, command.issued.id);
    if (command.action === 'target.delete') lastChangeOf.set(command.id, command.issued.id);
  }
  return commands.map((command, index) =>
    command.action === 'target.set' && lastChangeOf.get(command.target.id) !== command.issued.id
      ? { ...records[index], value: encodeJson({ ...command, target: maskTarget(command.target) }) }
      : records[index],
  );
}

interface Ended {
  alerts: Alert[];
  deliveries: Delivery[];
}

function endedByStructure({ alerts, deliveries }: Views): Map<string, Ended> {
  const ended = new Map<string, Ended>();
  const of = (structure: string): Ended => {
    const known = ended.get(structure) ?? { alerts: [], deliveries: [] };
    ended.set(structure, known);
    return known;
  };
  for (const alert of alerts.all()) if (!alert.open) of(alert.structure).alerts.push(alert);
  for (const delivery of deliveries.all())
    if (delivery.status !== 'pending') of(delivery.structure).deliveries.push(delivery);
  return ended;
}

/** The saved state's own, so that the two agree, and from the views the older ones that it has forgotten. */
function alertsAndDeliveries(state: AlertingState, ended: Ended = { alerts: [], deliveries: [] }): Output[] {
  const { alertRevision, open, closed, pending, finished } = state;
  const olderAlerts = ended.alerts.filter(({ revision }) => revision <= alertRevision);
  const held = [...closed.values(), ...open.values()].map(({ alert }) => alert);
  const alerts = new Map([...olderAlerts, ...held].map((alert) => [alert.id, alert]));
  const deliveries = new Map([
    ...ended.deliveries.map((delivery) => [delivery.id, delivery] as const),
    ...finished,
    ...pending,
  ]);
  return [
    ...Array.from(alerts.values(), (alert): Output => ({ type: 'alert', alert })),
    ...Array.from(deliveries.values(), (delivery): Output => ({ type: 'delivery', delivery })),
  ];
}

async function* historyOf(history: History, structure: string): AsyncIterable<NewRecord> {
  for (const { name: measurement } of MEASUREMENTS) {
    const all = { structure, measurement, fromMs: -LIMITS.timeMs, toMs: LIMITS.timeMs };
    for (const { tag, timeMs } of await history.query({ ...all, stepMs: HISTORY_SLICE_MS })) {
      const points = await history.query({ ...all, tag, fromMs: timeMs, toMs: timeMs + HISTORY_SLICE_MS });
      while (points.length > 0) yield jsonRecord('results', structure, { points: points.splice(0, POINTS_PER_RECORD) });
    }
  }
}
