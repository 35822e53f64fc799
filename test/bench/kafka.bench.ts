// 200 structures of 24 gauges at 100 Hz. Workers catch up on a backlog, and the last then follows them live.
import { execFile } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { io } from 'socket.io-client';
import { checkpointTopic } from '../../src/adapters/kafka/topics.js';
import { createStrainSimulator } from '../../src/simulate/strain/index.js';
import { encodeFrame } from '../../streams/model/wire.js';
import { drive } from '../../streams/stage.js';
import { strainStage } from '../../streams/strain/stage.js';
import { printTable } from '../support/bench.js';
import { createFleet, isReady, metricOf, startServers, WORKER_ROLES } from '../support/fleet.js';
import { openLog, withClients } from '../support/kafka.js';
import { findingsIn, newStrainState } from '../support/pipeline.js';
import { ADMIN_TOKEN, BIN, type RunningService, until } from '../support/service.js';
import { python } from '../support/tools.js';

const STRUCTURES = Number(process.env.STRUCTURES ?? 200);
/** Structures share this many simulated recordings, each with its own crack. */
const RECORDINGS = 20;
const BACKLOG_S = 1440;
const LIVE_S = 120;
const READINGS_PER_FRAME = 2400;
const LAST_ALERT_WAIT_MS = 3000;
const ONE_CORE = ['taskset', '-c', '0'];
const MB = 2 ** 20;

interface Rate {
  readings: number;
  seconds: number;
  cpuSeconds: number;
}

/** A recording's frames, and a function from a crack's time to the index of the frame that let it be decided. */
function record(seed: number) {
  const events = [{ type: 'gain', gauge: 'SG07', change: -0.2, atS: BACKLOG_S - 10 + 3 * seed } as const];
  const options = { seed, events, sampleRateHz: 100, resolutionMicrostrain: 0.125 };
  const simulator = createStrainSimulator({ structure: 'rig', ...options });
  const frames = Array.from({ length: BACKLOG_S + LIVE_S + 5 }, () => simulator.next(1));
  const encoded = frames.map(encodeFrame);
  const push = drive(strainStage.operator(newStrainState()));
  for (const [index, frame] of frames.entries()) {
    const crack = findingsIn(push({ type: 'frame', frame })).find(isCrack);
    // The wait between backlog and live data can end a record, so the service may decide in another window.
    if (crack) return { frames: encoded, deciding: (atMs: number) => index + Math.round((atMs - crack.atMs) / 1000) };
  }
  throw new Error(`Recording ${seed} raises no crack.`);
}

const isCrack = ({ kind }: { kind: string }) => kind === 'crack';
const recordings = Array.from({ length: RECORDINGS }, (_, seed) => record(seed));
/** Real structures' windows do not all end in the same second. */
const structures = Array.from({ length: STRUCTURES }, (_, index) => ({
  id: `s${index}`,
  backlog: BACKLOG_S + (Math.floor(index / RECORDINGS) % 5),
  ...recordings[index % RECORDINGS],
}));
const backlogFrames = structures.reduce((sum, { backlog }) => sum + backlog, 0);

const servers = await startServers();
const fleet = createFleet(servers, { partitions: 12, sessionTimeoutMs: 15_000 });

async function fillBacklog() {
  const log = await openLog(fleet.kafka);
  for (let second = 0; second < BACKLOG_S + 5; second++) {
    const due = structures.filter(({ backlog }) => second < backlog);
    await log.append(due.map(({ id, frames }) => ({ topic: 'strain', key: id, value: frames[second] })));
  }
  await log.close();
}

async function runPeer(command: string[], script: string, ...args: string[]): Promise<Rate> {
  const path = fileURLToPath(new URL(`peers/${script}`, import.meta.url));
  const where = [servers.kafka.brokers.join(), fleet.topic('strain')];
  const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' };
  const { stdout } = await promisify(execFile)(command[0], [...command.slice(1), path, ...where, ...args], { env });
  return JSON.parse(stdout);
}

async function progressOf(service: RunningService): Promise<Rate> {
  const [readings, cpuSeconds] = await metricOf(service, 'spanwatch_readings_total', 'process_cpu_seconds_total');
  return { readings, cpuSeconds, seconds: performance.now() / 1000 };
}

function between(from: Rate, to: Rate): Rate {
  const [readings, seconds, cpuSeconds] = (['readings', 'seconds', 'cpuSeconds'] as const).map((k) => to[k] - from[k]);
  return { readings, seconds, cpuSeconds };
}

/** A new worker, with no checkpoint to start from, works off the backlog. */
async function catchUp(roles: string, ...wrapper: string[]) {
  const worker = await fleet.start(roles, {}, [...wrapper, process.execPath, BIN]);
  const once = (reached: (rate: Rate) => boolean) =>
    until(async () => {
      const now = await sleep(250).then(() => progressOf(worker));
      return reached(now) && now;
    }, 600_000);
  const first = await once(({ readings }) => readings > 0);
  const rate = between(first, await once(({ readings }) => readings >= backlogFrames * READINGS_PER_FRAME));
  return { ...rate, worker };
}

async function startOver(worker: RunningService) {
  await worker.stop();
  const topics = [checkpointTopic('strain'), 'results', 'findings', 'status', 'captures'].map(fleet.topic);
  await withClients(servers.kafka.brokers, ({ admin }) => admin.deleteTopics({ topics }));
  await sleep(2000);
}

/** Posts each structure's frames once a second, and times each crack from its deciding frame's POST to socket.io. */
async function followLive(api: RunningService, worker: RunningService) {
  const postedMs = new Map<string, number>();
  const delaysMs: number[] = [];
  const socket = io(api.url, { auth: { token: ADMIN_TOKEN } });
  const timed = new Set<string>();
  socket.on('alert', ({ alert }) => {
    const frame = structures.find(({ id }) => id === alert.structure)?.deciding(alert.atMs);
    const sinceMs = postedMs.get(`${alert.structure}/${frame}`);
    if (isCrack(alert) && sinceMs && !timed.has(alert.id)) delaysMs.push(performance.now() - sinceMs);
    timed.add(alert.id);
  });
  const startMs = performance.now() + 1000;
  await Promise.all(
    structures.map(async ({ id, frames, backlog }, index) => {
      for (let second = 0; second < LIVE_S; second++) {
        await sleep(Math.max(0, startMs + 1000 * (second + index / STRUCTURES) - performance.now()));
        postedMs.set(`${id}/${backlog + second}`, performance.now());
        await api.post(`/structures/${id}/strain`, frames[backlog + second]);
      }
    }),
  );
  const posted = (backlogFrames + STRUCTURES * LIVE_S) * READINGS_PER_FRAME;
  await until(async () => (await progressOf(worker)).readings >= posted, 600_000);
  await sleep(LAST_ALERT_WAIT_MS);
  socket.close();
  return delaysMs.sort((a, b) => a - b);
}

function memoryMb({ child }: RunningService, field: 'VmRSS' | 'VmHWM') {
  const status = readFileSync(`/proc/${child.pid}/status`, 'utf8');
  return Math.round(Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) / 1024);
}

async function idleMemoryMb() {
  const empty = createFleet(servers, { partitions: 12 });
  const worker = await empty.start(WORKER_ROLES);
  await until(() => isReady(worker));
  return Promise.resolve(memoryMb(worker, 'VmRSS')).finally(empty.stop);
}

async function storedSizes() {
  const log = await openLog(fleet.kafka);
  let [checkpoint, results] = [0, 0];
  for await (const [, state] of log.checkpoints('strain')) checkpoint += state.length / STRUCTURES;
  const reader = await log.follow('results', ({ value }) => {
    results += (value?.length ?? 0) / STRUCTURES / (BACKLOG_S + LIVE_S);
  });
  await Promise.all([reader.stop(), log.close()]);
  return { checkpoint, results };
}

try {
  const idleMb = await idleMemoryMb();
  await fillBacklog();
  const total = String(backlogFrames);
  const reader = await runPeer(
    [process.execPath, '--import', 'tsx'],
    'kafkajs-reader.ts',
    total,
    `${READINGS_PER_FRAME}`,
  );
  const script = await runPeer([...ONE_CORE, python], 'kafka_worker.py', fleet.topic('dead-letters'), total);
  const onOneCore = await catchUp('strain', ...ONE_CORE);
  await startOver(onOneCore.worker);
  const ours = await catchUp('strain');
  await startOver(ours.worker);
  const everyRole = await catchUp(WORKER_ROLES);
  const perSecond = ({ readings, seconds }: Rate) => readings / seconds;
  const perCpuSecond = ({ readings, cpuSeconds }: Rate) => readings / cpuSeconds;
  printTable(
    ['Catching up, in million readings', 'Spanwatch', 'Peer', 'Ratio'],
    (
      [
        ['A second, beside kafkajs only reading', ours, reader, perSecond],
        ['A CPU second', ours, reader, perCpuSecond],
        ['A second, with every role', everyRole, reader, perSecond],
        ['A second on one core, beside the Python worker', onOneCore, script, perSecond],
        ['A CPU second', onOneCore, script, perCpuSecond],
      ] as const
    ).map(([name, own, peer, of]) => [
      name,
      (of(own) / 1e6).toFixed(1),
      (of(peer) / 1e6).toFixed(1),
      (of(own) / of(peer)).toFixed(2),
    ]),
  );

  const { worker } = everyRole;
  const api = await fleet.start('api');
  for (const service of [api, worker]) await until(() => isReady(service));
  await until(async () => (await metricOf(worker, 'spanwatch_lag_messages'))[0] === 0);
  const before = await Promise.all([worker, api].map(progressOf));
  const delaysMs = await followLive(api, worker);
  const [workerUse, apiUse] = (await Promise.all([worker, api].map(progressOf))).map((to, i) => between(before[i], to));
  const quantile = (share: number) => `${delaysMs[Math.ceil(share * delaysMs.length) - 1].toFixed(0)} ms`;
  const core = ({ cpuSeconds, seconds }: Rate) => `${((100 * cpuSeconds) / seconds).toFixed(0)}% of a core`;
  const [liveMb, peakMb] = [memoryMb(worker, 'VmRSS'), memoryMb(worker, 'VmHWM')];
  const { alerts } = await api.get('/alerts');
  await worker.stop();
  const { checkpoint, results } = await storedSizes();
  printTable(
    [`Live, with ${STRUCTURES} structures`, 'Measured'],
    [
      ['Structures with a crack alert', new Set(alerts.filter(isCrack).map(({ structure }) => structure)).size],
      [`Delay of ${delaysMs.length} crack alerts: median, p99, worst`, [0.5, 0.99, 1].map(quantile).join(', ')],
      ['Worker', core(workerUse)],
      ['API replica', `${core(apiUse)}, ${memoryMb(api, 'VmHWM')} MB`],
      ["Worker's memory: empty, live, peak", `${idleMb}, ${liveMb}, ${peakMb} MB`],
      ['Memory for a structure', `${((liveMb - idleMb) / STRUCTURES).toFixed(2)} MB`],
      ['A frame', `${recordings[0].frames[0].length} bytes`],
      ["A structure's checkpoint", `${(checkpoint / MB).toFixed(2)} MB`],
      ["A structure's results", `${results.toFixed(0)} bytes a second`],
    ],
  );
} finally {
  await Promise.all([fleet.stop(), servers.stop()]);
  rmSync(servers.dataDir, { recursive: true });
}
