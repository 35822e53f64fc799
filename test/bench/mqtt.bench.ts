/** How fast the service works off a backlog at Mosquitto, with the broker's default of 20 messages in flight. */
import { readFileSync, rmSync } from 'node:fs';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import { encodeFrame } from '../../streams/model/wire.js';
import { ownMemoryMb, printTable } from '../support/bench.js';
import { payloadOf } from '../support/frames.js';
import { startMosquitto } from '../support/mosquitto.js';
import { startService, until } from '../support/service.js';

const RATE_HZ = 100;
const TICKS_A_SECOND = 100;

const broker = await startMosquitto(['max_queued_messages 0']);
const service = await startService({
  config: { mqtt: { url: broker.url, topics: [{ topic: 'site/+', structure: '{1}' }] } },
});
await until(() => service.output().includes('MQTT ingest is subscribed'));

function serviceCpuS() {
  const [user, system] = readFileSync(`/proc/${service.child.pid}/stat`, 'utf8').split(' ').slice(13, 15);
  return (Number(user) + Number(system)) / TICKS_A_SECOND;
}

/** The service is paused while the backlog is published. The clock stops when its state shows every reading. */
async function measure(format: 'JSON' | 'binary', frameS: number, count: number) {
  const options = { structure: 'bridge', seed: 902, sampleRateHz: RATE_HZ, resolutionMicrostrain: 1 / 64 } as const;
  const simulator = createStrainSimulator(options);
  const frames = Array.from({ length: count }, () => simulator.next(frameS));
  const structure = `${format}-${count}`;
  service.child.kill('SIGSTOP');
  for (const frame of frames) {
    const payload = format === 'JSON' ? JSON.stringify(payloadOf(frame)) : Buffer.from(encodeFrame(frame));
    await broker.publish(`site/${structure}`, payload);
  }
  const [startedMs, startedCpuS] = [performance.now(), serviceCpuS()];
  service.child.kill('SIGCONT');
  await until(async () => {
    const { body } = await service.request('GET', `/structures/${structure}`);
    return body.channels?.[0]?.samples === count * frameS * RATE_HZ;
  });
  const [seconds, cpuS] = [(performance.now() - startedMs) / 1000, serviceCpuS() - startedCpuS];
  const readings = frames[0].values.length;
  const millions = [seconds, cpuS].map((s) => ((count * readings) / s / 1e6).toFixed(2));
  return [format, readings, Math.round(count / seconds), ...millions, ownMemoryMb(service.child.pid)];
}

try {
  await measure('binary', 1, 1000); // To warm up.
  const rows = [];
  for (const format of ['JSON', 'binary'] as const) {
    rows.push(await measure(format, 0.1, 5000), await measure(format, 1, 3000), await measure(format, 10, 400));
  }
  printTable(['Message', 'Readings in it', 'Messages/s', 'M readings/s', 'M readings/CPU s', 'Memory, MB'], rows);
} finally {
  await service.stop('SIGKILL');
  await broker.stop();
  rmSync(service.dataDir, { recursive: true });
}
