import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readProjectFile } from '../../support/project.js';
import { composeConfig, newSecrets } from './compose.js';

interface Service {
  image?: string;
  ports?: { host_ip: string }[];
  volumes?: { type: string; source: string }[];
}

test('pins every image, publishes only on loopback, and mounts files that exist', async () => {
  const { services } = await composeConfig(newSecrets());
  expect(Object.keys(services)).toEqual(['grafana', 'influxdb', 'kafka', 'node-red', 'prometheus', 'spanwatch']);
  const all = Object.values<Service>(services);
  for (const image of all.flatMap(({ image }) => image ?? [])) expect(image).toMatch(/:v?\d+\.\d+\.\d+$/);
  expect(all.flatMap(({ ports = [] }) => ports.map(({ host_ip }) => host_ip))).toEqual(Array(3).fill('127.0.0.1'));
  const binds = all.flatMap(({ volumes = [] }) => volumes.filter(({ type }) => type === 'bind'));
  expect(binds.filter(({ source }) => !existsSync(source))).toEqual([]);
});

test.each(Object.keys(newSecrets()))('has no default for %s', async (name) => {
  await expect(composeConfig({ ...newSecrets(), [name]: '' })).rejects.toThrow(`${name} is missing a value`);
});

test("gives Grafana all that its provisioning names, and InfluxDB's reader", async () => {
  const { grafana, influxdb } = (await composeConfig(newSecrets())).services;
  const named = readProjectFile('dashboards/provisioning/datasources/spanwatch.yaml').match(/(?<=: \$)\w+/g);
  expect(Object.keys(grafana.environment)).toEqual(expect.arrayContaining(named ?? ['none']));
  expect(grafana.environment).toMatchObject({
    INFLUX_DATABASE: influxdb.environment.INFLUXDB_DB,
    INFLUX_USERNAME: influxdb.environment.INFLUXDB_READ_USER,
    INFLUX_PASSWORD: influxdb.environment.INFLUXDB_READ_USER_PASSWORD,
  });
});
