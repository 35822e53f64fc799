import type { Logger } from 'pino';
import { Subject } from 'rxjs';
import type { AuditEntry } from '../../../streams/model/messages.js';
import type { Config } from '../../config/schema.js';
import type { Log, LogRecord, Position, Reader, Topic } from '../log.js';
import { decodeJson, NewerFormatError } from '../records.js';
import { SettingsBook, type SettingsCommand } from '../settings-book.js';
import { AlertsView } from './alerts.js';
import { AuditView } from './audit.js';
import { DeliveriesView } from './deliveries.js';
import { HiddenRecords } from './hidden.js';
import { StatusView } from './status.js';

/** What a process knows by reading topics from their start. Every API replica builds the same. */
export class Views {
  readonly book: SettingsBook;
  readonly bookChanges = new Subject<SettingsCommand>();
  /** The last offset of the settings topic that the book reflects. */
  bookOffset = -1;
  readonly status = new StatusView();
  readonly alerts = new AlertsView();
  readonly deliveries = new DeliveriesView();
  readonly hidden = new HiddenRecords();
  readonly audit = new AuditView();
  /** Where each capture is, by `structure/finding id`. The readings stay in the log. */
  readonly captures = new Map<string, Position & { bytes: number }>();
  /** Where each structure's picture is. */
  readonly pictures = new Map<string, Position>();

  constructor(config: Config) {
    this.book = new SettingsBook(config);
  }

  /** Workers need only the settings. It resolves once the views have caught up. */
  follow(log: Log, scope: 'settings' | 'all', logger: Logger): Promise<Reader[]> {
    const appliers: [Topic, (record: LogRecord) => void][] = [
      ['settings', (record) => this.applySettings(record)],
      ['status', (record) => this.hidden.note('status', record.key, this.status.apply(record))],
      ['alerts', (record) => this.hidden.note('alerts', record.key, this.alerts.apply(record))],
      ['deliveries', (record) => this.hidden.note('deliveries', record.key, this.deliveries.apply(record))],
      ['audit', ({ value }) => this.audit.add(decodeJson<{ entry: AuditEntry }>(value).entry)],
      ['captures', (record) => this.applyCapture(record)],
      ['pictures', (record) => this.applyPicture(record)],
    ];
    const readers = appliers
      .filter(([topic]) => scope === 'all' || topic === 'settings')
      .map(([topic, apply]) =>
        log.follow(topic, (record) => {
          try {
            apply(record);
          } catch (error) {
            if (error instanceof NewerFormatError) throw error;
            logger.error({ topic, key: record.key, offset: record.offset, err: error }, 'A record is unreadable');
          }
        }),
      );
    return Promise.all(readers);
  }

  /** A replay after a crash may write a shorter capture again, so the longest stands. */
  private applyCapture({ key, value, partition, offset }: LogRecord): void {
    const bytes = value?.length ?? 0;
    if (bytes >= (this.captures.get(key)?.bytes ?? 1)) this.captures.set(key, { partition, offset, bytes });
  }

  private applyPicture({ key, value, partition, offset }: LogRecord): void {
    if (value) this.pictures.set(key, { partition, offset });
    else this.pictures.delete(key);
  }

  private applySettings({ value, offset }: LogRecord): void {
    const command = decodeJson<SettingsCommand>(value);
    const entry = this.book.apply(command);
    if (entry) this.audit.add(entry);
    this.bookOffset = offset;
    this.bookChanges.next(command);
  }
}
