import type { Node } from 'node-red';
import { io, type Socket } from 'socket.io-client';
import type { Client } from './client';

/** socket.io gives up when the service refuses it. A token can be restored, and a replica can catch up. */
const RETRY_REFUSED_MS = 10_000;

/** Keeps a socket open for the life of a node, and shows its state. `cursor` is asked anew at each reconnection. */
export function subscribe(node: Node, client: Client, structure: string, cursor?: () => string): Socket {
  const { origin, pathname } = new URL(`${client.url}/socket.io`);
  const socket = io(origin, {
    path: pathname,
    forceNew: true,
    // Polling would need sticky sessions in front of several replicas.
    transports: ['websocket'],
    auth: (give) => give({ token: client.token, structures: structure ? [structure] : undefined, cursor: cursor?.() }),
  });
  let retry: NodeJS.Timeout | undefined;
  let isReported = false;

  const lost = (reason: string): void => {
    const text = socket.active ? `no connection to ${client.url}` : reason;
    node.status({ fill: 'red', shape: 'ring', text });
    if (!isReported) node.error(`Nothing is arriving from Spanwatch: ${text}`, {});
    isReported = true;
    if (!socket.active) retry = setTimeout(() => socket.connect(), RETRY_REFUSED_MS);
  };
  node.status({ fill: 'yellow', shape: 'ring', text: 'connecting' });
  socket.on('connect', () => {
    isReported = false;
    node.status({ fill: 'green', shape: 'dot', text: 'connected' });
  });
  socket.on('connect_error', (error) => lost(error.message));
  socket.on('disconnect', () => lost('the service ended the connection'));
  node.on('close', () => {
    clearTimeout(retry);
    socket.off().disconnect();
  });
  return socket;
}
