import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROLES } from '../../../src/config/schema.js';
import { VERSION } from '../../../src/version.js';
import { ROOT, readProjectFile } from '../../support/project.js';
import { startApiServer } from './api-server.js';
import { CHART, helm, NAMESPACE, PROFILES, type Profile, render } from './chart.js';

/** Stands in for one of the Prometheus Operator's kinds, so only such an object's metadata is checked. */
function operatorKind(kind: string) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.monitoring.coreos.com` },
    spec: {
      group: 'monitoring.coreos.com',
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

describe('a Kubernetes API server that enforces the restricted profile', () => {
  let cluster: Awaited<ReturnType<typeof startApiServer>>;
  beforeAll(async () => {
    cluster = await startApiServer();
    const labels = Object.fromEntries(
      ['enforce', 'warn'].map((mode) => [`pod-security.kubernetes.io/${mode}`, 'restricted']),
    );
    const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE, labels } };
    const items = [namespace, operatorKind('ServiceMonitor'), operatorKind('PrometheusRule')];
    await cluster.kubectl(['create', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    await cluster.kubectl(['wait', '--for=condition=Established', '--timeout=2m', 'crd', '--all']);
  });
  afterAll(() => cluster.stop());

  const apply = (text: string) =>
    cluster.kubectl(['apply', '--dry-run=server', '--validate=strict', '--warnings-as-errors', '-f', '-'], text);

  test.each(Object.keys(PROFILES) as Profile[])('accepts the %s profile', async (profile) => {
    await helm('lint', '--strict', CHART, ...PROFILES[profile]);
    const { text } = await render(profile);
    const { stdout } = await apply(text);
    expect(stdout.match(/ created /g)).toHaveLength(text.match(/^kind: /gm)?.length ?? -1);
  });

  test('accepts every placement and storage value, with no ids of our own', async () => {
    const { text, all } = await render('single-node', {
      podIds: { runAsUser: null, runAsGroup: null, fsGroup: null },
      imagePullSecrets: [{ name: 'registry' }],
      podAnnotations: { team: 'bridges' },
      nodeSelector: { disk: 'ssd' },
      tolerations: [{ key: 'site', operator: 'Exists' }],
      embedded: { persistence: { existingClaim: 'old' } },
      nodeRed: { enabled: true, persistence: { storageClass: 'fast' } },
      monitoring: { labels: { release: 'prometheus' }, serviceMonitor: { enabled: true } },
    });
    await apply(text);
    expect(text).not.toContain('runAsUser');
    expect(all('PersistentVolumeClaim').map(({ spec }) => spec.storageClassName)).toEqual(['fast']);
    expect(all('ServiceMonitor')[0].metadata.labels.release).toBe('prometheus');
  });

  test.each([
    ['readinessProbe', 'readyProbe', /unknown field/],
    ['allowPrivilegeEscalation: false', 'allowPrivilegeEscalation: true', /PodSecurity "restricted/],
  ])('would refuse the chart if "%s" became "%s"', async (good, bad, reason) => {
    await expect(apply((await render('kafka')).text.replace(good, bad))).rejects.toThrow(reason);
  });
});

describe('the chart', () => {
  test('has the version of the package', () => {
    expect(parse(readProjectFile('helm/Chart.yaml')).appVersion).toBe(VERSION);
  });

  test('has a Deployment and a disruption budget for each role, and no Secret', async () => {
    const { all } = await render('kafka');
    const names = ROLES.map((role) => `spanwatch-${role}`).sort();
    for (const kind of ['Deployment', 'PodDisruptionBudget']) {
      expect(all(kind).map(({ metadata }) => metadata.name)).toEqual(names);
    }
    expect(all('Secret')).toEqual([]);
  });

  test('leaves the replicas of an autoscaled role alone, and stops at the number of partitions', async () => {
    const { get } = await render('full', { kafka: { partitions: 6 } });
    expect(get('Deployment', 'spanwatch-strain').spec.replicas).toBeUndefined();
    expect(get('HorizontalPodAutoscaler', 'spanwatch-strain').spec.maxReplicas).toBe(6);
  });

  test('gives MQTT to one pod, and the admin token to no worker', async () => {
    const { all, get } = await render('full');
    const namesWith = (kind: string, text: string) =>
      all(kind).flatMap((manifest) => (JSON.stringify(manifest).includes(text) ? manifest.metadata.name : []));
    expect(namesWith('ConfigMap', 'mqtt.example')).toEqual(['spanwatch-mqtt']);
    expect(get('Deployment', 'spanwatch-mqtt').spec).toMatchObject({ replicas: 1, strategy: { type: 'Recreate' } });
    expect(namesWith('Deployment', 'admin-token').sort()).toEqual(['spanwatch-api', 'spanwatch-mqtt']);
  });

  test('carries the dashboards unchanged', async () => {
    const maps = (await render('full')).all('ConfigMap').filter(({ metadata }) => metadata.labels.grafana_dashboard);
    const files = readdirSync(join(ROOT, 'dashboards/json')).map((name) => readProjectFile(`dashboards/json/${name}`));
    expect(maps.flatMap(({ data }) => Object.values<string>(data).map((json) => JSON.parse(json)))).toEqual(
      files.map((json) => JSON.parse(json)),
    );
    expect(maps).toHaveLength(5);
  });

  test("aims the rules at this release's job", async () => {
    const { all } = await render('full');
    const [{ replacement: job }] = all('ServiceMonitor')[0].spec.endpoints[0].relabelings;
    const rules: { expr: string }[] = all('PrometheusRule')[0].spec.groups[0].rules;
    expect(new Set(rules.flatMap(({ expr }) => expr.match(/job="[^"]*"/g)))).toEqual(new Set([`job="${job}"`]));
  });

  test.each([
    [{ kafak: {} }, /kafak/],
    [{ kafka: { brokers: ['kafka'] } }, /brokers/],
    [{ kafka: { sasl: { password: 'in the open' } } }, /password/],
    [{ roles: { alerting: { replicas: 0 } } }, /replicas/],
    [{ influx: { url: '' } }, /influx.url/],
    [{ ingress: { enabled: true, host: 'spanwatch.example' } }, /ingress.tlsSecret/],
    [{ monitoring: { rules: { enabled: true } } }, /serviceMonitor/],
  ])('refuses %j', async (values, reason) => {
    await expect(render('kafka', values)).rejects.toMatchObject({ stderr: expect.stringMatching(reason) });
  });
});
