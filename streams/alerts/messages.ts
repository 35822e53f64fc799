import type { AuditMessage, Configure, FindingMessage, Issued, PointMessage, Tick } from '../model/messages.js';
import type { Alert, MaintenanceWindow } from './alert.js';
import type { Attempt, Delivery } from './delivery.js';

/** The log key of commands that belong to no structure, such as a target's test. No structure can have this id. */
export const NO_STRUCTURE = '_service';

export type AlertAction =
  | { action: 'acknowledge'; alertId: string }
  | { action: 'close'; alertId: string }
  | { action: 'shelve'; alertId: string; untilMs: number }
  | { action: 'unshelve'; alertId: string };

export type AlertingAction =
  | AlertAction
  /** The window takes the command's id. */
  | { action: 'start-maintenance'; window: Pick<MaintenanceWindow, 'fromMs' | 'toMs' | 'kinds' | 'channels'> }
  | { action: 'end-maintenance'; windowId: string }
  | { action: 'replay-delivery'; deliveryId: string }
  /** The delivery takes the command's id. */
  | { action: 'test-target'; targetId: string };

export type AlertingCommand = { type: 'command'; issued: Issued } & AlertingAction;

export interface AttemptMessage {
  type: 'attempt';
  deliveryId: string;
  attempt: Attempt;
}

export interface AlertMessage {
  type: 'alert';
  alert: Alert;
}

export interface DeliveryMessage {
  type: 'delivery';
  delivery: Delivery;
}

export type AlertingInput = FindingMessage | AlertingCommand | AttemptMessage | Tick | Configure;
export type AlertingOutput = AlertMessage | DeliveryMessage | AuditMessage | PointMessage;
