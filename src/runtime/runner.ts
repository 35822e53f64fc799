import { tap } from 'rxjs';
import { NO_STRUCTURE } from '../../streams/alerts/messages.js';
import { deriveId } from '../../streams/model/ids.js';
import { InputError } from '../../streams/model/input-error.js';
import { LIMITS } from '../../streams/model/limits.js';
import type { Configure } from '../../streams/model/messages.js';
import { structureId } from '../../streams/model/settings/index.js';
import type { StrainFrame } from '../../streams/model/strain.js';
import { drive, type StageState } from '../../streams/stage.js';
import { decodeState, encodeState } from './checkpoint.js';
import { type Ask, type Input, type Restore, SAVED } from './inputs.js';
import type { LogRecord, NewRecord } from './log.js';
import { type Output, outputRecords } from './outputs.js';
import { deadLetter, encodePacked, NewerFormatError } from './records.js';
import { type Brief, STAGE_TOPICS, type StageBinding } from './stages.js';

export type SettingsInForce = Omit<Configure, 'type'>;

/** A record of the status topic. */
export interface StatusRecord {
  /** The last offset of the stage's topic that the document reflects. */
  offset: number;
  brief?: Brief;
  /** Packed, so that a reader need not decode what nobody looks at. */
  body: Uint8Array;
}

export interface BatchResult {
  records: NewRecord[];
  /** Records to append only after a checkpoint, which was asked for if there are any. */
  onceSaved: NewRecord[];
  /** Structures that this batch added. */
  created: string[];
  readings: number;
  /** Why each record that went to the dead letters did. */
  failures: { key: string; reason: string; ourFault: boolean }[];
}

interface Running<State> {
  state: State;
  push(input: never): unknown;
  outputs: Output[];
  unsaved: boolean;
  unreported: boolean;
  reportedMs: number;
}

export function settingsFingerprint({ revision, settings }: SettingsInForce): string {
  return deriveId(revision, JSON.stringify(settings));
}

export function isStructureKey(key: string): boolean {
  return key === NO_STRUCTURE || structureId.safeParse(key).success;
}

/** Runs one stage for the structures of one partition. It takes and gives only bytes, so it can live in a thread. */
export class StageRunner<State extends StageState = StageState, Report = unknown> {
  private readonly running = new Map<string, Running<State>>();
  private lastOffset = -1;

  constructor(private readonly binding: StageBinding<State, Report>) {}

  restore(nextOffset: number, states: Map<string, Uint8Array>): void {
    this.lastOffset = nextOffset - 1;
    for (const [structure, bytes] of states) this.start(structure, decodeState(this.binding.stage, bytes, structure));
  }

  /** A new structure needs its `settings`. A record with an empty key is a tick for every structure. */
  process(records: LogRecord[], settings: Map<string, SettingsInForce>): BatchResult {
    const result: BatchResult = { records: [], onceSaved: [], created: [], readings: 0, failures: [] };
    const known = this.running.size;
    const asked = new Set<string>();
    for (const record of byStructure(records)) {
      try {
        this.take(record, settings, asked, result);
      } catch (error) {
        if (error instanceof NewerFormatError) throw error;
        const ourFault = !(error instanceof InputError || error instanceof SyntaxError);
        const reason = ourFault && error instanceof Error ? String(error.stack) : String(error);
        result.failures.push({ key: record.key, reason, ourFault });
        result.records.push(deadLetter(STAGE_TOPICS[this.binding.name], record, error));
      }
    }
    this.lastOffset = records.at(-1)?.offset ?? this.lastOffset;
    for (const [structure, running] of this.running) {
      if (running.outputs.length === 0) continue;
      // News is reported at once, and ahead of its audit entry, so that whoever waits on that sees its effect.
      if (running.outputs.some(({ type }) => type === 'audit')) asked.add(`${structure}/report`);
      if (running.outputs.some(({ type }) => type === 'finding')) running.reportedMs = 0;
      running.unreported = true;
      result.records = result.records.concat(outputRecords(structure, running.outputs.splice(0)));
    }
    result.records.unshift(...[...asked].flatMap((key) => this.publish(...(key.split('/') as [string, string]))));
    result.created = [...this.running.keys()].slice(known);
    return result;
  }

  /** The reports that have changed, and were last published before `dueMs`. */
  reports(dueMs: number): NewRecord[] {
    return [...this.running]
      .filter(([, running]) => running.unreported && running.reportedMs < dueMs)
      .flatMap(([structure]) => this.publish(structure, 'report'));
  }

  /** The states that have changed since the last call. */
  snapshot(): Map<string, Uint8Array> {
    const states = new Map<string, Uint8Array>();
    for (const [structure, running] of this.running) {
      if (running.unsaved) states.set(structure, encodeState(this.binding.stage, running.state));
      running.unsaved = false;
    }
    return states;
  }

  fingerprints(): Map<string, string> {
    const fingerprintOf = ({ settings, settingsRevision: revision }: State): string =>
      settingsFingerprint({ revision, settings });
    return new Map(Array.from(this.running, ([structure, { state }]) => [structure, fingerprintOf(state)]));
  }

  states(): State[] {
    return Array.from(this.running.values(), ({ state }) => state);
  }

  private take(
    record: LogRecord,
    settings: Map<string, SettingsInForce>,
    asked: Set<string>,
    tally: BatchResult,
  ): void {
    const { key, value, fault } = record;
    if (fault) throw new InputError(fault);
    if (!value?.length) throw new InputError('The message is empty.');
    const input = this.binding.decode(value);
    if (key === '' && input.type === 'tick') {
      this.tickAll(input);
    } else if (input.type === 'ask') {
      const { document } = input as Ask;
      if (document !== SAVED) asked.add(`${key}/${document}`);
      else tally.onceSaved.push(this.statusRecord(key, SAVED, { offset: record.offset, body: packed(true) }));
    } else if (input.type === 'restore') {
      if (this.running.has(key)) throw new InputError(`${key} exists already, so its backup was not restored.`);
      this.start(key, decodeState(this.binding.stage, (input as Restore).state, key)).unsaved = true;
    } else {
      this.push(this.touch(key, settings), input);
      if ('frame' in input) tally.readings += (input.frame as StrainFrame).values.length;
    }
  }

  /** One structure's failure must not keep the time from the others. */
  private tickAll(tick: Input): void {
    const failures: unknown[] = [];
    for (const running of this.running.values()) {
      try {
        this.push(running, tick);
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  }

  private touch(structure: string, settings: Map<string, SettingsInForce>): Running<State> {
    const running = this.running.get(structure) ?? this.create(structure, settings.get(structure));
    running.unreported = true;
    return running;
  }

  private create(structure: string, first: SettingsInForce | undefined): Running<State> {
    if (!isStructureKey(structure)) {
      throw new InputError(`key: "${structure.slice(0, 80)}" is not a structure id`, 'key');
    }
    if (!first) throw new InputError(`key: this worker has ${LIMITS.structures} structures, which is its limit`, 'key');
    const base = { structure, settings: first.settings, settingsRevision: first.revision };
    return this.start(structure, this.binding.stage.initial(base));
  }

  private start(structure: string, state: State): Running<State> {
    const outputs: Output[] = [];
    const running = {
      state,
      push: this.connect(state, outputs),
      outputs,
      unsaved: false,
      unreported: true,
      reportedMs: 0,
    };
    this.running.set(structure, running);
    return running;
  }

  /** Outputs are gathered as they come, so that a finding made before a failure is not lost with it. */
  private connect(state: State, outputs: Output[]): Running<State>['push'] {
    const operator = this.binding.stage.operator(state);
    return drive<never, Output>((source) =>
      source.pipe(
        operator,
        tap((output) => outputs.push(output)),
      ),
    );
  }

  private push(running: Running<State>, input: Input): void {
    running.unsaved = true;
    try {
      running.push(input as never);
    } catch (error) {
      running.push = this.connect(running.state, running.outputs);
      throw error;
    }
  }

  private publish(structure: string, document: string): NewRecord[] {
    const { stage, documents = {}, brief } = this.binding;
    const running = this.running.get(structure);
    const offset = this.lastOffset;
    if (running && Object.hasOwn(documents, document)) {
      return [this.statusRecord(structure, document, { offset, body: packed(documents[document](running.state)) })];
    }
    if (!running || document !== 'report') return [];
    running.unreported = false;
    running.reportedMs = Date.now();
    const report = stage.report(running.state);
    return [this.statusRecord(structure, document, { offset, brief: brief?.(report), body: packed(report) })];
  }

  private statusRecord(structure: string, document: string, record: StatusRecord): NewRecord {
    return { topic: 'status', key: `${structure}/${this.binding.name}/${document}`, value: encodePacked(record) };
  }
}

/** Each structure's records together, so that its state is still in the cache for the next. None passes a tick. */
function byStructure(records: LogRecord[]): LogRecord[] {
  const runs: LogRecord[][] = [];
  const open = new Map<string, LogRecord[]>();
  for (const record of records) {
    const run = open.get(record.key) ?? [];
    if (run.push(record) === 1) runs.push(run);
    if (record.key === '') open.clear();
    else open.set(record.key, run);
  }
  return runs.flat();
}

function packed(document: unknown): Uint8Array {
  return encodePacked({ document });
}

/** A runner in this thread or another. */
export type Runner = {
  [Method in 'restore' | 'process' | 'reports' | 'snapshot' | 'fingerprints']: (
    ...args: Parameters<StageRunner[Method]>
  ) => ReturnType<StageRunner[Method]> | Promise<ReturnType<StageRunner[Method]>>;
};
