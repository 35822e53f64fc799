import { Subject } from 'rxjs';
import { NO_STRUCTURE } from '../../../streams/alerts/messages.js';
import { type LogRecord, structureOfKey } from '../log.js';
import { decodePacked, encodePacked } from '../records.js';
import type { StatusRecord } from '../runner.js';
import type { StageName } from '../stages.js';
import type { Hidden } from './hidden.js';

/** The latest documents that the stages have published about each structure. */
export class StatusView {
  readonly changes = new Subject<{ structure: string; briefed: boolean }>();
  readonly structures = new Set<string>();
  private readonly records = new Map<string, StatusRecord>();

  apply({ key, value }: LogRecord): Hidden {
    if (!value) return undefined;
    const record = decodePacked<StatusRecord>(value);
    const known = this.records.get(key);
    if (known && record.offset < known.offset) return encodePacked(known);
    this.records.set(key, record);
    const structure = structureOfKey(key);
    if (structure !== NO_STRUCTURE) this.structures.add(structure);
    this.changes.next({ structure, briefed: record.brief !== undefined });
    return undefined;
  }

  record(structure: string, stage: StageName, document = 'report'): StatusRecord | undefined {
    return this.records.get(`${structure}/${stage}/${document}`);
  }

  document<Document>(structure: string, stage: StageName, document = 'report'): Document | undefined {
    const record = this.record(structure, stage, document);
    return record && decodePacked<{ document: Document }>(record.body).document;
  }
}
