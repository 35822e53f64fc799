import type { AlertingAction, AlertingCommand } from '../../../streams/alerts/messages.js';
import type { AuditEntry } from '../../../streams/model/messages.js';
import { issue } from '../../runtime/desk.js';
import type { Service } from '../../runtime/service.js';
import type { Grant } from '../../runtime/settings-book.js';

/** A command's audit entry and its effect travel in different topics. A reply waits this long for the effect. */
export const VIEW_LAG_MS = 5000;

export function commandAlerting(
  { desk }: Service,
  structure: string,
  action: AlertingAction,
  grant: Grant,
  comment?: string,
): Promise<AuditEntry> {
  const command: AlertingCommand = { type: 'command', issued: issue(grant.name, comment), ...action };
  return desk.command(structure, 'alerting', command);
}
