import { rmSync } from 'node:fs';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import { encodeFrame } from '../../streams/model/wire.js';
import { ownMemoryMb, printTable } from '../support/bench.js';
import { payloadOf } from '../support/frames.js';
import { startService } from '../support/service.js';

const service = await startService();
const rows: (string | number)[][] = [];

/** Each sender posts one frame at a time. The clock stops when the structures' states show every reading. */
async function measure(format: 'JSON' | 'binary', frameS: number, senders: number, frameCount: number) {
  const options = { structure: 'bridge', seed: 902, sampleRateHz: 100, resolutionMicrostrain: 1 / 64 } as const;
  const simulator = createStrainSimulator(options);
  const frames = Array.from({ length: frameCount }, () => simulator.next(frameS));
  const bodies = frames.map((frame) => (format === 'JSON' ? JSON.stringify(payloadOf(frame)) : encodeFrame(frame)));
  const waits: number[] = [];
  const started = performance.now();
  await Promise.all(
    Array.from({ length: senders }, async (_, sender) => {
      const path = `/structures/${format}-${frameS}-${senders}-${sender}`;
      for (const body of bodies) {
        const sent = performance.now();
        await service.post(`${path}/strain`, body);
        waits.push(performance.now() - sent);
      }
      const { channels } = await service.get(path);
      if (channels[0].samples !== frameCount * frameS * 100) throw new Error('The service is missing readings.');
    }),
  );
  const seconds = (performance.now() - started) / 1000;
  const [median, p99] = [0.5, 0.99].map((share) => waits.sort((a, b) => a - b)[Math.floor(share * waits.length)]);
  const millions = (senders * frameCount * frames[0].values.length) / seconds / 1e6;
  rows.push([
    format,
    frameS,
    senders,
    millions.toFixed(1),
    median.toFixed(1),
    p99.toFixed(1),
    ownMemoryMb(service.child.pid),
  ]);
}

for (const format of ['JSON', 'binary'] as const) {
  await measure(format, 1, 1, 2000);
  await measure(format, 1, 20, 300);
  await measure(format, 60, 2, 100);
}
printTable(['Body', 'Frame, s', 'Senders', 'M readings/s', 'Median reply, ms', 'p99, ms', 'Memory, MB'], rows);
await service.stop();
rmSync(service.dataDir, { recursive: true });
