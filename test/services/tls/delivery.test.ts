import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo, Server } from 'node:net';
import { SMTPServer } from 'smtp-server';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { LOOPBACK } from '../../../scripts/services/server.js';
import { selfSigned } from '../../support/certificate.js';
import { type RunningService, scratchFolder, startService } from '../../support/service.js';

type Trust = 'trusted' | 'unknown';

let service: RunningService;
let certificates: Record<Trust, { cert: Buffer; key: Buffer }>;

beforeAll(async () => {
  const folder = scratchFolder();
  const files = await Promise.all([selfSigned(folder, 'trusted'), selfSigned(folder, 'unknown')]);
  const [trusted, unknown] = files.map((one) => ({ cert: readFileSync(one.certFile), key: readFileSync(one.keyFile) }));
  certificates = { trusted, unknown };
  service = await startService({ env: { NODE_EXTRA_CA_CERTS: files[0].certFile } });
});
afterAll(() => service.stop());

async function portOf(server: Server) {
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

/** Each starts a receiver that notes the secrets that reach it, and gives a target for it. */
const RECEIVERS = {
  async https(trust: Trust, secrets: unknown[]) {
    const server = createServer(certificates[trust], (request, response) => {
      secrets.push(request.headers.authorization);
      response.end();
    });
    const url = `https://${LOOPBACK}:${await portOf(server.listen(0, LOOPBACK))}`;
    return { format: 'alertmanager', url, authorization: 'secret' };
  },
  starttls: (trust: Trust, secrets: unknown[]) => mailServer('starttls', trust, secrets),
  smtps: (trust: Trust, secrets: unknown[]) => mailServer('tls', trust, secrets),
};

async function mailServer(security: 'starttls' | 'tls', trust: Trust, secrets: unknown[]) {
  const server = new SMTPServer({
    ...certificates[trust],
    secure: security === 'tls',
    disableReverseLookup: true,
    onAuth: ({ password }, _session, done) => done(null, { user: secrets.push(password) }),
    onData: (stream, _session, done) => void stream.resume().on('end', done),
  });
  const port = await portOf(server.on('error', () => {}).listen(0, LOOPBACK));
  const account = { user: 'spanwatch', secret: 'secret', from: 'sw@example.com', to: ['ops@example.com'] };
  return { format: 'email', host: LOOPBACK, port, security, ...account };
}

test.each(Object.entries(RECEIVERS))('%s delivers, and gives no secret to an unknown server', async (id, start) => {
  const tried = async (trust: Trust) => {
    const secrets: unknown[] = [];
    await service.post('/targets', { id, ...(await start(trust, secrets)) });
    return { status: (await service.post(`/targets/${id}/test`)).status, secrets };
  };
  expect(await tried('trusted')).toEqual({ status: 'delivered', secrets: ['secret'] });
  expect(await tried('unknown')).toEqual({ status: 'failed', secrets: [] });
});
