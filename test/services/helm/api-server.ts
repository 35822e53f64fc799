import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { accepts, freePort, LOOPBACK, Server } from '../../../scripts/services/server.js';
import { run } from '../../support/project.js';
import { scratchFolder } from '../../support/service.js';

/** A real Kubernetes API server and its etcd, on loopback. With no kubelet, nothing that it accepts is run. */
export async function startApiServer() {
  const folder = scratchFolder();
  const [clientPort, peerPort, port] = [await freePort(), await freePort(), await freePort()];
  const [clientUrl, peerUrl] = [clientPort, peerPort].map((own) => `http://${LOOPBACK}:${own}`);
  const token = randomUUID();
  const [keyFile, tokenFile] = [join(folder, 'accounts.key'), join(folder, 'tokens.csv')];
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(keyFile, privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(tokenFile, `${token},test,test,system:masters\n`);

  function kubectl(args: string[], input = '') {
    const running = run('kubectl', [
      ...flags({
        kubeconfig: '/dev/null',
        server: `https://${LOOPBACK}:${port}`,
        token,
        'certificate-authority': join(folder, 'apiserver.crt'),
        'cache-dir': join(folder, 'cache'),
      }),
      ...args,
    ]);
    // Most commands never read their input, and may have ended already.
    running.child.stdin?.on('error', () => {}).end(input);
    return running;
  }

  const etcd = new Server({
    command: 'etcd',
    args: flags({
      'data-dir': join(folder, 'etcd'),
      'listen-client-urls': clientUrl,
      'advertise-client-urls': clientUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
    }),
    port: clientPort,
    logFile: join(folder, 'etcd.log'),
    isReady: () => accepts(clientPort),
  });
  const apiServer = new Server({
    command: 'kube-apiserver',
    args: flags({
      'etcd-servers': clientUrl,
      'bind-address': LOOPBACK,
      'advertise-address': LOOPBACK,
      'secure-port': port,
      'cert-dir': folder,
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '10.96.0.0/24',
      'service-account-issuer': 'spanwatch-test',
      'service-account-key-file': keyFile,
      'service-account-signing-key-file': keyFile,
      'token-auth-file': tokenFile,
    }),
    port,
    logFile: join(folder, 'apiserver.log'),
    isReady: async () => (await accepts(port)) && kubectl(['get', '--raw', '/readyz']).then(Boolean, () => false),
  });
  const stop = () => Promise.all([apiServer.stop('SIGKILL'), etcd.stop('SIGKILL')]);
  await etcd.start();
  await apiServer.start().catch((error) => stop().then(() => Promise.reject(error)));
  return { kubectl, stop };
}

function flags(values: Record<string, string | number>) {
  return Object.entries(values).map(([name, value]) => `--${name}=${value}`);
}
