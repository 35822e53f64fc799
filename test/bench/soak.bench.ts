import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import { ownMemoryMb, printTable } from '../support/bench.js';
import { startService } from '../support/service.js';

const DAYS = Number(process.argv[2] ?? 365);
const RESTART_EVERY_DAYS = 61;
const SAMPLE_EVERY_DAYS = 30;
const RATE_HZ = 2;

const config = { retention: { historyDays: 30 }, defaults: { fatigue: { category: 71 } } };
const crane = createStrainSimulator({
  structure: 'crane',
  seed: Number(process.argv[3] ?? 903),
  gaugeCount: 8,
  sampleRateHz: RATE_HZ,
  startMs: Date.UTC(2020, 0, 1),
  temperatureSwingK: 25,
});
const diskMb = (folder: string) =>
  Math.round(readdirSync(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0) / 2 ** 20);

let service = await startService({ config });
const rows: (string | number)[][] = [];
for (let day = 1; day <= DAYS; day++) {
  for (let hour = 0; hour < 24; hour++) await service.sendFrame('crane', crane.next(3600));
  const { channels, status } = await service.get('/structures/crane');
  if (day % SAMPLE_EVERY_DAYS === 0 || day === DAYS) {
    const { alerts } = await service.get('/alerts');
    const structural = alerts.filter(({ category }) => category === 'structural').length;
    const lost = day * 86_400 * RATE_HZ - channels[0].samples;
    rows.push([
      day,
      ownMemoryMb(service.child.pid),
      diskMb(service.dataDir),
      status,
      structural,
      alerts.length - structural,
      lost,
    ]);
  }
  if (day % RESTART_EVERY_DAYS === 0) {
    await service.stop('SIGKILL');
    service = await startService({ config, dataDir: service.dataDir });
  }
}
printTable(['Day', 'Memory, MB', 'Disk, MB', 'Status', 'Structural alerts', 'Other alerts', 'Readings lost'], rows);
await service.stop();
rmSync(service.dataDir, { recursive: true });
