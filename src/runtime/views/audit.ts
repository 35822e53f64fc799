import { Subject } from 'rxjs';
import type { AuditEntry } from '../../../streams/model/messages.js';

/** Who changed what. A replayed entry appears once. */
export class AuditView {
  readonly changes = new Subject<AuditEntry>();
  private readonly byId = new Map<string, AuditEntry>();

  add(entry: AuditEntry): void {
    if (this.byId.has(entry.id)) return;
    this.byId.set(entry.id, entry);
    this.changes.next(entry);
  }

  get(id: string): AuditEntry | undefined {
    return this.byId.get(id);
  }

  /** Newest first. */
  all(): AuditEntry[] {
    return [...this.byId.values()].sort((a, b) => b.atMs - a.atMs);
  }
}
