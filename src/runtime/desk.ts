import { randomUUID } from 'node:crypto';
import type { AuditEntry, Capture, Issued } from '../../streams/model/messages.js';
import { type Log, Unavailable } from './log.js';
import { decodePacked, encodeJson, jsonRecord } from './records.js';
import type { SettingsChange } from './settings-book.js';
import { STAGE_NAMES, STAGE_TOPICS, type StageName } from './stages.js';
import type { Views } from './views/index.js';
import { waitFor } from './views/wait.js';

const ANSWER_TIMEOUT_MS = 30_000;
const DOCUMENT_TIMEOUT_MS = 10_000;

export function issue(by: string, comment?: string): Issued {
  return { id: randomUUID(), by, atMs: Date.now(), comment };
}

/** The API's side of the log: it writes to the stages, and waits until the views show the result. */
export class Desk {
  /** The last offset that this process wrote, by `structure/stage`. */
  private readonly written = new Map<string, number>();

  constructor(
    readonly log: Log,
    readonly views: Views,
  ) {}

  /** Whether the stage has, or is about to have, the structure. */
  has(structure: string, stage: StageName): boolean {
    return this.written.has(`${structure}/${stage}`) || this.views.status.record(structure, stage) !== undefined;
  }

  knows(structure: string): boolean {
    return STAGE_NAMES.some((stage) => this.has(structure, stage));
  }

  async write(structure: string, stage: StageName, value: Uint8Array): Promise<void> {
    const [{ offset }] = await this.log.append([{ topic: STAGE_TOPICS[stage], key: structure, value }]);
    const key = `${structure}/${stage}`;
    this.written.set(key, Math.max(offset, this.written.get(key) ?? -1));
  }

  /** Sends a command to a stage, and gives its audit entry, which says whether it was refused. */
  async command(structure: string, stage: StageName, command: { issued: Issued }): Promise<AuditEntry> {
    const { audit } = this.views;
    await this.write(structure, stage, encodeJson(command));
    const entry = await waitFor(audit.changes, () => audit.get(command.issued.id), ANSWER_TIMEOUT_MS);
    if (!entry) throw new Unavailable(`The command is stored and will be applied, but the ${stage} worker is behind.`);
    return entry;
  }

  /** Changes settings, tokens or targets. It gives no audit entry if everything was already so. */
  async change(change: SettingsChange, issued: Issued): Promise<AuditEntry | undefined> {
    const { views, log } = this;
    const [{ offset }] = await log.append([jsonRecord('settings', 'settings', { ...change, issued })]);
    const applied = await waitFor(views.bookChanges, () => views.bookOffset >= offset || undefined, ANSWER_TIMEOUT_MS);
    if (!applied) throw new Unavailable('The change is stored and will be applied, but this replica is behind.');
    const entry = views.audit.get(issued.id);
    if (entry?.structure && !entry.refused) await this.configure(entry.structure);
    return entry;
  }

  /** A stage's document about a structure, made anew unless it reflects all that this process knows of. */
  async document<Document>(structure: string, stage: StageName, document = 'report'): Promise<Document | undefined> {
    if (!this.has(structure, stage)) return undefined;
    const { status } = this.views;
    const needed = Math.max(
      this.written.get(`${structure}/${stage}`) ?? -1,
      status.record(structure, stage)?.offset ?? -1,
    );
    const fresh = (): true | undefined =>
      (status.record(structure, stage, document)?.offset ?? -2) >= needed || undefined;
    if (!fresh()) {
      // With a full disk or no worker, the last one published is the best answer there is.
      await this.log.append([jsonRecord(STAGE_TOPICS[stage], structure, { type: 'ask', document })]).then(
        () => waitFor(status.changes, fresh, DOCUMENT_TIMEOUT_MS),
        () => undefined,
      );
    }
    return status.document(structure, stage, document);
  }

  async capture(structure: string, findingId: string): Promise<Capture | undefined> {
    const position = this.views.captures.get(`${structure}/${findingId}`);
    const record = position && (await this.log.read('captures', position));
    return record?.value ? decodePacked<Capture>(record.value) : undefined;
  }

  /** Workers would notice within a tick. Telling them now puts the change ahead of any data sent after the reply. */
  private async configure(structure: string): Promise<void> {
    const value = encodeJson({ type: 'configure', ...this.views.book.inForce(structure) });
    const stages = STAGE_NAMES.filter((stage) => this.has(structure, stage));
    await Promise.all(stages.map((stage) => this.write(structure, stage, value)));
  }
}
