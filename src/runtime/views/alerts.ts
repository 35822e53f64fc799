import { Subject } from 'rxjs';
import type { Alert } from '../../../streams/alerts/alert.js';
import type { LogRecord, Position } from '../log.js';
import { decodeJson, encodeJson } from '../records.js';
import type { Hidden } from './hidden.js';

/** The last offset seen in each partition of the alerts topic. It means the same on every replica. */
export type Cursor = Map<number, number>;

export function formatCursor(cursor: Cursor): string {
  return ['1', ...Array.from(cursor, ([partition, offset]) => `${partition}:${offset}`)].join(',');
}

/** Text that is not a cursor reads as the very beginning, so that a mistake repeats alerts and never skips one. */
export function parseCursor(text: string): Cursor {
  return new Map(Array.from(text.matchAll(/,(\d+):(\d+)/g), ([, partition, offset]) => [+partition, +offset]));
}

export interface PlacedAlert extends Position {
  alert: Alert;
}

/** The latest revision of every alert. */
export class AlertsView {
  readonly changes = new Subject<Alert>();
  readonly cursor: Cursor = new Map();
  /** In the order of their last change. */
  private readonly placed = new Map<string, PlacedAlert>();
  private readonly openByStructure = new Map<string, Map<string, Alert>>();

  apply({ key, value, partition, offset }: LogRecord): Hidden {
    this.cursor.set(partition, offset);
    if (!value) {
      this.placed.delete(key.slice(key.indexOf('/') + 1));
      return undefined;
    }
    const { alert } = decodeJson<{ alert: Alert }>(value);
    const known = this.get(alert.id);
    if (known && alert.revision <= known.revision) {
      return alert.revision < known.revision ? encodeJson({ alert: known }) : undefined;
    }
    this.placed.delete(alert.id);
    this.placed.set(alert.id, { alert, partition, offset });
    const open = this.openByStructure.get(alert.structure) ?? new Map<string, Alert>();
    this.openByStructure.set(alert.structure, open);
    if (alert.open) open.set(alert.id, alert);
    else open.delete(alert.id);
    this.changes.next(alert);
    return undefined;
  }

  get(id: string): Alert | undefined {
    return this.placed.get(id)?.alert;
  }

  all(): Alert[] {
    return Array.from(this.placed.values(), ({ alert }) => alert);
  }

  open(structure: string): Alert[] {
    return [...(this.openByStructure.get(structure)?.values() ?? [])];
  }

  /** The alerts that changed after a cursor, in the order of those changes. */
  since(cursor: Cursor): PlacedAlert[] {
    return [...this.placed.values()].filter(({ partition, offset }) => offset > (cursor.get(partition) ?? -1));
  }
}
