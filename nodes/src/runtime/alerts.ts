import type { Node, NodeAPI } from 'node-red';
import type { Client } from './client';
import { type ConnectedDef, clientOf, NO_CONNECTION } from './connection';
import { subscribe } from './subscription';

interface AlertsDef extends ConnectedDef {
  when: 'attention' | 'change';
  category: string;
}

/** The part of an alert that this node reads. */
interface Alert {
  id: string;
  structure: string;
  category: string;
  state: string;
  title: string;
  reminders: number;
  timeline: { event: string; atMs: number }[];
}

/** How far the node has got. It is kept in the node's context. */
interface Progress {
  /** A cursor holds only for the service and the choices that it was read with. */
  scope: string;
  /** Absent until the node has first caught up. */
  cursor?: string;
  /** For each alert that waits for a person, the call for attention that was last passed on. */
  calls: Record<string, string>;
}

const CONTEXT_KEY = 'progress-v1';
/** A redeploy drops messages in flight, so an alert counts as delivered only once the flow has had it this long. */
const SETTLE_MS = 2000;
const WAITING_STATES = ['unacknowledged', 'returned-unacknowledged'];
const CALLING_EVENTS = ['opened', 'worsened', 'recurred', 'reopened', 'escalated'];

export function registerAlerts(RED: NodeAPI): void {
  RED.nodes.registerType('spanwatch-alerts', function (this: Node, config: AlertsDef) {
    RED.nodes.createNode(this, config);
    const client = clientOf(RED, config.connection);
    if (!client) return this.status({ fill: 'red', shape: 'ring', text: NO_CONNECTION });
    const scope = JSON.stringify([client.url, config.structure, config.category, config.when]);
    let isClosed = false;
    this.on('close', () => {
      isClosed = true;
    });
    this.context().get(CONTEXT_KEY, (_error, value) => {
      const stored = value as Progress | undefined;
      if (!isClosed)
        follow(this, client, config, stored?.scope === scope ? structuredClone(stored) : { scope, calls: {} });
    });
  });
}

function follow(node: Node, client: Client, config: AlertsDef, progress: Progress): void {
  const save = saveWhenSettled(node, progress);
  const socket = subscribe(node, client, config.structure, () => progress.cursor ?? '');

  socket.on('alert', ({ alert, cursor }: { alert: Alert; cursor: string }) => {
    // With no cursor the service sends its whole history, of which only what is still open matters.
    const isHistory = progress.cursor === undefined && alert.state === 'closed';
    if (progress.cursor !== undefined) progress.cursor = cursor;
    const isChosen = !isHistory && (!config.category || alert.category === config.category);
    if (isChosen && (config.when === 'change' || callsAnew(alert, progress.calls))) {
      node.status({ fill: 'green', shape: 'dot', text: `${alert.state}: ${alert.title}` });
      node.send({ topic: alert.title, payload: alert, structure: alert.structure, alertId: alert.id });
    }
    save();
  });
  socket.on('ready', ({ cursor }: { cursor: string }) => {
    progress.cursor = cursor;
    save();
  });
}

/** An alert's figures change often. It calls for attention anew only when it opens, worsens, escalates or reminds. */
function callsAnew(alert: Alert, calls: Progress['calls']): boolean {
  if (!WAITING_STATES.includes(alert.state)) {
    delete calls[alert.id];
    return false;
  }
  const latest = alert.timeline.findLast(({ event }) => CALLING_EVENTS.includes(event));
  const call = `${latest?.event} ${latest?.atMs} ${alert.reminders}`;
  const isNew = calls[alert.id] !== call;
  calls[alert.id] = call;
  return isNew;
}

/** Returns a function to call after each change of `progress`. What it saves is always `SETTLE_MS` old. */
function saveWhenSettled(node: Node, progress: Progress): () => void {
  let timer: NodeJS.Timeout | undefined;
  let isBehind = false;
  const save = (): void => {
    isBehind = timer !== undefined;
    if (isBehind) return;
    const snapshot = structuredClone(progress);
    timer = setTimeout(() => {
      timer = undefined;
      node.context().set(CONTEXT_KEY, snapshot, (error) => error && node.warn(`Could not save the cursor: ${error}`));
      if (isBehind) save();
    }, SETTLE_MS);
  };
  node.on('close', () => clearTimeout(timer));
  return save;
}
