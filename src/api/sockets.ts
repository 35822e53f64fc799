import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import { Server, type Socket } from 'socket.io';
import { z } from 'zod';
import type { Service } from '../runtime/service.js';
import type { Grant } from '../runtime/settings-book.js';
import { type AlertsView, formatCursor, parseCursor } from '../runtime/views/alerts.js';
import { summaryOf } from '../runtime/views/summary.js';
import { type Authenticate, allows, sees } from './access.js';
import type { ServerEvents } from './socket-events.js';

const ALL_STRUCTURES = 'all';
/** A client with this many events unsent is cut off. It resumes by its cursor, and so misses nothing. */
const MAX_UNSENT = 5000;
const REPLAY_BATCH = 1000;
const SWEEP_MS = 1000;

const handshake = z.object({
  token: z.string(),
  structures: z.array(z.string()).nullish(),
  cursor: z.string().nullish(),
});

type Session = z.output<typeof handshake> & { grant: Grant };
type Client = Socket<Record<never, never>, ServerEvents, never, Session>;

/** Pushes alerts and statuses. Clients send no events: they act through the HTTP API. */
export function attachSockets(app: FastifyInstance, { views }: Service, authenticate: Authenticate): void {
  const io = new Server<Record<never, never>, ServerEvents, never, Session>(app.server, { serveClient: false });
  io.use((client, next) => {
    const auth = handshake.safeParse(client.handshake.auth).data;
    const grant = authenticate(auth?.token);
    if (!auth || !grant) return next(new Error('Give a valid token in "auth".'));
    if (!allows(grant, 'view') || !(auth.structures ?? []).every((id) => sees(grant, id))) {
      return next(new Error('This token may not see these structures.'));
    }
    client.data = { ...auth, structures: auth.structures ?? grant.structures, grant };
    next();
  });
  io.on('connection', (client) => welcome(client, views.alerts));

  const toWatchers = (structure: string): ReturnType<typeof io.to> => io.to([ALL_STRUCTURES, roomOf(structure)]);
  /** A batch of changes to one structure gets one summary. */
  const changed = new Set<string>();
  const pushStatus = (structure: string): void => {
    if (io.engine.clientsCount === 0 || changed.has(structure)) return;
    changed.add(structure);
    queueMicrotask(() => {
      changed.delete(structure);
      toWatchers(structure).emit('status', summaryOf(views, structure));
    });
  };
  const subscriptions = [
    views.alerts.changes.subscribe((alert) => {
      toWatchers(alert.structure).emit('alert', { alert, cursor: formatCursor(views.alerts.cursor) });
      pushStatus(alert.structure);
    }),
    views.status.changes.subscribe(({ structure, briefed }) => briefed && pushStatus(structure)),
    views.bookChanges.subscribe(({ action }) => {
      if (action !== 'token.revoke') return;
      for (const client of io.sockets.sockets.values()) if (!authenticate(client.data.token)) client.disconnect(true);
    }),
  ];
  const sweep = setInterval(() => {
    for (const client of io.sockets.sockets.values()) if (unsent(client) > MAX_UNSENT) client.conn.close(true);
  }, SWEEP_MS);
  app.addHook('preClose', async () => {
    clearInterval(sweep);
    for (const subscription of subscriptions) subscription.unsubscribe();
    // Closing the transport, unlike a disconnect, makes clients come back by themselves.
    io.engine.close();
  });
}

/** Sends what the client missed, at the pace that it reads, and only then lets it into its rooms. */
async function welcome(client: Client, alerts: AlertsView): Promise<void> {
  const { structures, cursor: given } = client.data;
  const cursor = typeof given === 'string' ? parseCursor(given) : new Map(alerts.cursor);
  // A place past the end comes from before a restore, or from a replica that is ahead. Repeats are the safe side.
  for (const [partition, offset] of cursor) if (offset > (alerts.cursor.get(partition) ?? -1)) cursor.delete(partition);
  while (client.connected) {
    const missed = alerts.since(cursor).filter(({ alert }) => structures?.includes(alert.structure) ?? true);
    for (const { alert, partition, offset } of missed.slice(0, REPLAY_BATCH)) {
      client.emit('alert', { alert, cursor: formatCursor(cursor.set(partition, offset)) });
    }
    if (missed.length <= REPLAY_BATCH) {
      client.join(structures?.map(roomOf) ?? ALL_STRUCTURES);
      client.emit('ready', { cursor: formatCursor(alerts.cursor) });
      return;
    }
    do await sleep(10);
    while (client.connected && unsent(client) > 0);
  }
}

function roomOf(structure: string): string {
  return `structure:${structure}`;
}

function unsent(client: Client): number {
  return (client.conn as unknown as { writeBuffer: unknown[] }).writeBuffer.length;
}
