import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startKafka } from '../../scripts/services/kafka.js';
import { freePort, LOOPBACK } from '../../scripts/services/server.js';
import { selfSigned } from './certificate.js';
import { startFetchTrap } from './kafka.js';
import { scratchFolder } from './service.js';

export const PASSWORD = 'test-password';

/**
 * One broker with four doors: plain, plain behind a fetch trap, SASL over TLS, and mutual TLS. The user "limited" has
 * only the rights that a test gives it.
 */
export async function startGuardedKafka() {
  const dataDir = scratchFolder();
  const [own, client] = await Promise.all([selfSigned(dataDir, 'broker'), selfSigned(dataDir, 'client')]);
  const keystore = join(dataDir, 'broker.pem');
  await writeFile(keystore, Buffer.concat(await Promise.all([readFile(own.keyFile), readFile(own.certFile)])));
  const [plain, trapped, sasl, mutual] = await Promise.all([freePort(), freePort(), freePort(), freePort()]);
  const trap = await startFetchTrap(trapped);
  const scram = 'org.apache.kafka.common.security.scram.ScramLoginModule required;';
  const cluster = await startKafka({
    dataDir,
    ports: [plain],
    listeners: {
      TRAPPED: { protocol: 'PLAINTEXT', port: trapped, advertisedPort: trap.port },
      SASL: { protocol: 'SASL_SSL', port: sasl },
      MUTUAL: { protocol: 'SSL', port: mutual },
    },
    properties: {
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': keystore,
      'listener.name.mutual.ssl.client.auth': 'required',
      'listener.name.mutual.ssl.truststore.type': 'PEM',
      'listener.name.mutual.ssl.truststore.location': client.certFile,
      'listener.name.sasl.sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
      'listener.name.sasl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required user_owner="${PASSWORD}" user_limited="${PASSWORD}";`,
      'listener.name.sasl.scram-sha-256.sasl.jaas.config': scram,
      'listener.name.sasl.scram-sha-512.sasl.jaas.config': scram,
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'super.users': 'User:ANONYMOUS;User:owner;User:CN=client',
      'log.cleaner.backoff.ms': 200,
    },
    formatArgs: [256, 512].flatMap((bits) => ['-S', `SCRAM-SHA-${bits}=[name=owner,password=${PASSWORD}]`]),
  });
  const at = (port: number) => [`${LOOPBACK}:${port}`];
  return {
    brokers: cluster.brokers,
    doors: { trapped: at(trap.port), sasl: at(sasl), mutual: at(mutual) },
    caFile: own.certFile,
    client,
    trap,
    stop: () => cluster.stop('SIGKILL').then(trap.close),
  };
}
