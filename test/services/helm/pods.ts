import type { Rendered } from './chart.js';
import { startContainer } from './container.js';
import type { Image } from './images.js';

/** Each Secret's keys, by its name. */
export type Secrets = Record<string, Record<string, string>>;

/** Starts a Deployment's container with what a kubelet would give it. `hosts` stands in for the cluster's DNS. */
export function startPod(
  chart: Rendered,
  name: string,
  image: Image,
  secrets: Secrets,
  hosts: Record<string, string> = {},
) {
  const pod = chart.get('Deployment', name).spec.template.spec;
  const [{ args, env: variables, volumeMounts, ports, readinessProbe }] = pod.containers;
  const env: Record<string, string> = {};
  for (const { name, value, valueFrom } of variables) {
    env[name] = valueFrom ? secrets[valueFrom.secretKeyRef.name][valueFrom.secretKeyRef.key] : hosts[value];
    if (env[name] === undefined) throw new Error(`Nothing gives ${name} a value.`);
  }
  const files: Record<string, string> = {};
  for (const mount of volumeMounts) {
    const { configMap, secret } = named(pod.volumes, mount.name);
    const data = configMap ? chart.get('ConfigMap', configMap.name).data : secret ? secrets[secret.secretName] : {};
    for (const key of Object.keys(data)) files[`${mount.mountPath}/${key}`] = data[key];
  }
  const { path, port } = readinessProbe.httpGet;
  return startContainer({ image, args, env, files, port: named(ports, port).containerPort, readyPath: path });
}

function named<Item extends { name: string }>(items: Item[], name: string) {
  return items.find((item) => item.name === name) as Item;
}
