// A kafkajs consumer that only reads a topic. Usage: kafkajs-reader.ts BROKERS TOPIC FRAMES READINGS_PER_FRAME
import kafkajs from 'kafkajs';
// The patch for idle connections, so that the peer is not charged for their wake-ups.
import '../../../src/adapters/kafka/internals.js';

const [brokers, topic, total, readingsPerFrame] = process.argv.slice(2);
const kafka = new kafkajs.Kafka({ brokers: brokers.split(','), logLevel: kafkajs.logLevel.NOTHING });
const consumer = kafka.consumer({ groupId: `${topic}.reader` });
await consumer.connect();
await consumer.subscribe({ topic, fromBeginning: true });

let frames = 0;
let started: { atMs: number; cpu: NodeJS.CpuUsage } | undefined;
consumer.on(consumer.events.GROUP_JOIN, () => {
  started ??= { atMs: performance.now(), cpu: process.cpuUsage() };
});
await consumer.run({
  autoCommit: false,
  eachBatch: async ({ batch }) => {
    frames += batch.messages.length;
    if (!started || frames < Number(total)) return;
    const { user, system } = process.cpuUsage(started.cpu);
    const seconds = (performance.now() - started.atMs) / 1000;
    const readings = frames * Number(readingsPerFrame);
    console.log(JSON.stringify({ readings, seconds, cpuSeconds: (user + system) / 1e6 }));
    process.exit(0);
  },
});
