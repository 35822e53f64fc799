import { randomBytes } from 'node:crypto';
import kafkajs from 'kafkajs';
import { describe, expect, test } from 'vitest';
import { connector } from '../../../../src/adapters/kafka/session.js';
import { kcat, withClients } from '../../../support/kafka.js';
import { until } from '../../../support/service.js';
import { join, kafka, same, setUp, text } from './rig.js';

describe.concurrent('checkpoints', () => {
  test('hold the latest of each state through compaction, however their sizes change', async () => {
    const { log, config } = await setUp({ partitions: 1 });
    const name = `${config.topicPrefix}.checkpoints.strain`;
    const eager = { 'cleanup.policy': 'compact', 'segment.ms': '1', 'min.cleanable.dirty.ratio': '0' };
    const configEntries = Object.entries(eager).map(([name, value]) => ({ name, value }));
    const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name, configEntries }];
    await withClients(kafka.brokers, ({ admin }) => admin.alterConfigs({ validateOnly: false, resources }));
    const member = await join(log);
    const latest = new Map<string, Uint8Array>([['steady', randomBytes(2_500_000)]]);
    await member.commit({ offset: 0, states: latest });
    for (const size of [3_000_000, 10, 4_000_000, 1_500_000]) {
      latest.set('changing', randomBytes(size));
      await member.commit({ offset: 0, states: new Map([...latest].slice(1)) });
    }
    const keys = () => kcat(kafka.brokers, ['-C', '-t', name, '-e', '-q', '-f', '%k\n']);
    await until(async () => (await keys()).split('changing#0').length <= 3);
    await member.reader.stop();

    const restored = (await join(log)).leases.get(0)?.checkpoint?.states;
    expect([...(restored?.keys() ?? [])].sort()).toEqual(['changing', 'steady']);
    for (const [key, state] of latest) expect(same(restored?.get(key), state)).toBe(true);
    const listed: string[] = [];
    for await (const [key, state] of log.checkpoints('strain')) if (same(latest.get(key), state)) listed.push(key);
    expect(listed.sort()).toEqual(['changing', 'steady']);
  });

  test('of a worker that lost its partition are refused, and half a checkpoint is never read', async () => {
    const { log, config, topic } = await setUp({ partitions: 1 });
    const member = await join(log);
    await member.commit({ offset: 0, states: new Map([['a', Buffer.from('sound')]]) });

    const session = connector(config)();
    const successor = await (await session.producer({ transactionalId: `${topic}.0` })).transaction();
    const messages = [{ key: 'a', value: 'unfinished' }];
    await successor.send({ topic: `${config.topicPrefix}.checkpoints.strain`, messages });
    session.close();
    await expect(member.commit({ offset: 0, states: new Map([['a', Buffer.from('stale')]]) })).rejects.toThrow();

    await until(() => member.starts.length === 2);
    expect(text(member.leases.get(0)?.checkpoint?.states.get('a'))).toBe('sound');
  });
});
