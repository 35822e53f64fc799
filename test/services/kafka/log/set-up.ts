import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs from 'kafkajs';
import { describe, expect, test } from 'vitest';
import type { Log } from '../../../../src/runtime/log.js';
import { freshConfig, withClients } from '../../../support/kafka.js';
import { PASSWORD } from '../../../support/kafka-secure.js';
import { join, kafka, open, same, setUp, strain, text } from './rig.js';

describe.concurrent('set-up', () => {
  const signedIn = (username: string, mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512' = 'plain') => ({
    brokers: kafka.doors.sasl,
    partitions: 1,
    tls: { caFile: kafka.caFile },
    sasl: { mechanism, username, password: PASSWORD },
  });

  async function expectToWork(log: Log) {
    const member = await join(log);
    await log.append([strain('a', 'x')]);
    await member.count(1);
    await member.commit({ offset: 1, states: new Map([['a', Buffer.from('state')]]) });
    expect(text(member.records[0].value)).toBe('x');
  }

  test.each(['plain', 'scram-sha-256', 'scram-sha-512'] as const)('works with %s over TLS', async (mechanism) => {
    await expectToWork((await setUp(signedIn('owner', mechanism))).log);
  });

  test.each([false, true])('gives a slow worker every byte of a backlog, with TLS: %s', async (secure) => {
    const { log } = await setUp(secure ? signedIn('owner') : { partitions: 2 });
    const values = Array.from({ length: 600 }, (_, index) => randomBytes(index % 100 === 50 ? 1_500_000 : 50_000));
    await log.append(values.map((value, index) => strain(`s${index}`, value)));
    const member = await join(log, () => sleep(30));
    await member.count(values.length);
    expect(member.records.filter(({ key, value }) => !same(value, values[Number(key.slice(1))]))).toEqual([]);
  });

  test('works with a client certificate', async () => {
    const tls = { caFile: kafka.caFile, ...kafka.client };
    await expectToWork((await setUp({ brokers: kafka.doors.mutual, partitions: 1, tls })).log);
  });

  test('refuses a wrong password, an untrusted broker and a missing file', async () => {
    const good = signedIn('owner');
    await expect(setUp({ ...good, sasl: { ...good.sasl, password: 'wrong' } })).rejects.toThrow(
      /authentication failed/i,
    );
    await expect(setUp({ ...good, tls: true })).rejects.toThrow(/self.signed certificate/);
    await expect(setUp({ ...good, tls: { caFile: 'absent.pem' } })).rejects.toThrow(/kafka.tls: .*absent.pem/);
  });

  test('names the topics that it may not create, and works with the documented rights once they exist', async () => {
    const config = freshConfig([], signedIn('limited'));
    const { AclOperationTypes: may, AclResourceTypes: on } = kafkajs;
    const rights = [
      [on.TOPIC, may.READ],
      [on.TOPIC, may.WRITE],
      [on.GROUP, may.READ],
      [on.TRANSACTIONAL_ID, may.WRITE],
    ] as const;
    const acl = rights.map(([resourceType, operation]) => ({
      resourceType,
      operation,
      resourceName: `${config.topicPrefix}.`,
      resourcePatternType: kafkajs.ResourcePatternTypes.PREFIXED,
      principal: 'User:limited',
      host: '*',
      permissionType: kafkajs.AclPermissionTypes.ALLOW,
    }));
    await withClients(kafka.brokers, ({ admin }) => admin.createAcls({ acl }));
    await expect(open(config)).rejects.toThrow(
      `--topic ${config.topicPrefix}.checkpoints.strain --partitions 1 --config cleanup.policy=compact`,
    );
    await open({ ...config, ...signedIn('owner') });
    await expectToWork(await open(config));
  });

  test('refuses a topic of checkpoints that would expire', async () => {
    const config = freshConfig(kafka.brokers, { partitions: 1 });
    const topics = [{ topic: `${config.topicPrefix}.checkpoints.strain`, numPartitions: 1 }];
    await withClients(kafka.brokers, ({ admin }) => admin.createTopics({ topics, waitForLeaders: false }));
    await expect(open(config)).rejects.toThrow(/checkpoints.strain has cleanup.policy=delete; set it to compact/);
  });
});
