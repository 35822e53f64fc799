import type { Alert } from '../../streams/alerts/alert.js';
import type { StructureSummary } from '../runtime/views/summary.js';

/** What a client gives as socket.io's `auth`. Give it as a function, so that a reconnection has the latest cursor. */
export interface SocketAuth {
  token: string;
  /** The rooms to join. Without it, those of every structure that the token may see. */
  structures?: string[];
  /** The last cursor received. Every alert that has changed since is sent first. An empty one gets all alerts. */
  cursor?: string;
}

export interface ServerEvents {
  /** An alert as it now stands. One may come twice; the higher `revision` is the newer. */
  alert(event: { alert: Alert; cursor: string }): void;
  /** The client has all that it missed, and events are now live. */
  ready(event: { cursor: string }): void;
  status(summary: StructureSummary): void;
}
