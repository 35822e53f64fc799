import { Subject } from 'rxjs';
import type { Delivery } from '../../../streams/alerts/delivery.js';
import type { LogRecord } from '../log.js';
import { decodeJson, encodeJson } from '../records.js';
import type { Hidden } from './hidden.js';

/** The delivery log: the latest revision of every delivery. */
export class DeliveriesView {
  readonly changes = new Subject<Delivery>();
  private readonly byId = new Map<string, Delivery>();

  apply({ key, value }: LogRecord): Hidden {
    if (!value) {
      this.byId.delete(key.slice(key.indexOf('/') + 1));
      return undefined;
    }
    const { delivery } = decodeJson<{ delivery: Delivery }>(value);
    const known = this.get(delivery.id);
    if (known && delivery.revision <= known.revision) {
      return delivery.revision < known.revision ? encodeJson({ delivery: known }) : undefined;
    }
    this.byId.set(delivery.id, delivery);
    this.changes.next(delivery);
    return undefined;
  }

  get(id: string): Delivery | undefined {
    return this.byId.get(id);
  }

  all(): Delivery[] {
    return [...this.byId.values()];
  }
}
