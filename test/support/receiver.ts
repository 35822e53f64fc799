import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  atMs: number;
}

/** Answers a request; one that it leaves unanswered hangs. */
export type Respond = (response: ServerResponse, request: Received) => void;

/** A webhook receiver on loopback, closed when the test ends. Replace `respond` to change its behaviour. */
export async function startReceiver(respond: Respond = (response) => response.end()) {
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    const received = { path: request.url ?? '', headers: request.headers, body, atMs: Date.now() };
    receiver.requests.push(received);
    receiver.respond(response, received);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  const receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [] as Received[],
    respond,
  };
  return receiver;
}
