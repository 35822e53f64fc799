import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LOOPBACK } from '../../scripts/services/server.js';

export async function selfSigned(folder: string, name: string) {
  const [certFile, keyFile] = ['crt', 'key'].map((ending) => join(folder, `${name}.${ending}`));
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', keyFile];
  const subject = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=IP:${LOOPBACK}`];
  await promisify(execFile)('openssl', ['req', '-x509', '-days', '2', ...key, ...subject, '-out', certFile]);
  return { certFile, keyFile };
}
