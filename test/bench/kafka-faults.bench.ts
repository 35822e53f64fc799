// The long fault run on one broker, and a shorter one on three brokers of which one is killed. SEED changes both.
import { rmSync } from 'node:fs';
import { printTable } from '../support/bench.js';
import { type Fault, runWithFaults } from '../support/fault-run.js';
import { runEmbedded, startServers } from '../support/fleet.js';
import { analyzedOutcome, scenarioSendings } from '../support/fleet-scenario.js';

const seed = Number(process.env.SEED ?? 1);
const times = (count: number, fault: Fault): Fault[] => Array(count).fill(fault);
const comings = [...times(2, 'join'), ...times(2, 'leave')];

const RUNS: { brokers: number; faults: Fault[] }[] = [
  { brokers: 1, faults: [...times(20, 'kill'), ...comings, 'freeze', 'restart-broker', 'stop-influx'] },
  { brokers: 3, faults: [...times(4, 'kill'), 'join', 'leave', 'freeze', 'kill-broker', 'stop-influx'] },
];

const sendings = scenarioSendings();
const expected = await runEmbedded(sendings, await analyzedOutcome(sendings));
for (const { brokers, faults } of RUNS) {
  const servers = await startServers(brokers);
  try {
    const startedMs = Date.now();
    const plan = { seed, faults, spacingMs: 12_000, influxDownMs: 60_000 };
    const { order, alerts, repeatedPages } = await runWithFaults(servers, sendings, expected, plan);
    printTable(
      ['Brokers', 'Faults', 'Outcome', 'Alerts paged', 'Pages sent twice', 'Seconds'],
      [[brokers, order.join(' '), 'identical', alerts, repeatedPages, Math.round((Date.now() - startedMs) / 1000)]],
    );
  } finally {
    await servers.stop();
    rmSync(servers.dataDir, { recursive: true });
  }
}
