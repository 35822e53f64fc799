import { Subject } from 'rxjs';
import type { Delivery } from '../../../streams/alerts/delivery.js';
import type { LogRecord } from '../log.js';
import { decodeJson } from '../records.js';

/** The delivery log: the latest revision of every delivery. */
export class DeliveriesView {
  readonly changes = new Subject<Delivery>();
  private readonly byId = new Map<string, Delivery>();

  apply({ key, value }: LogRecord): void {
    if (!value) {
      this.byId.delete(key.slice(key.indexOf('/') + 1));
      return;
    }
    const { delivery } = decodeJson<{ delivery: Delivery }>(value);
    if (delivery.revision <= (this.get(delivery.id)?.revision ?? -1)) return;
    this.byId.set(delivery.id, delivery);
    this.changes.next(delivery);
  }

  get(id: string): Delivery | undefined {
    return this.byId.get(id);
  }

  all(): Delivery[] {
    return [...this.byId.values()];
  }
}
