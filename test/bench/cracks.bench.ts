// npm run bench -- cracks [SECTION...]. The seeds here were not used to tune the detector.
import { createRandom } from '../../src/simulate/random.js';
import {
  createStrainSimulator,
  RIG_CRACK_PLACES,
  type SimulatedEvent,
  type StructureKind,
} from '../../src/simulate/strain/index.js';
import { InputError } from '../../streams/model/input-error.js';
import { GAUGE_FAULTS } from '../../streams/model/screened.js';
import type { StrainFrame } from '../../streams/model/strain.js';
import { median } from '../../streams/strain/crack/matrix.js';
import { printTable } from '../support/bench.js';
import {
  createWatcher,
  framesOf,
  harshConditions,
  prepareTrial,
  sampled,
  sightedGauges,
  TRIALS,
  type Trial,
  type Watcher,
  withGains,
  withWander,
} from '../support/cracks.js';
import { FIELD_SPLITS, prepareFieldTrial, withColumns } from '../support/field-cracks.js';
import { windowsOf } from '../support/health.js';
import { MOVED_LOADS, RESCALED } from '../support/moved-loads.js';
import { fastRig, girderBridge, towerCrane } from '../support/other-structures.js';
import { fieldData } from '../support/tools.js';
import { CRACK_PEERS, type CrackPeer } from './peers/crack-peers.js';

const SEEDS = Array.from({ length: 10 }, (_, index) => 9001 + index);
/** Wrong gauges are rare, so it takes more layouts to count them. */
const LOCATING_SEEDS = [...SEEDS, ...SEEDS.map((seed) => seed + 500)];
const MOVED_SEEDS = SEEDS.map((seed) => seed + 100);
const GAUGES_PER_LAYOUT = 4;
const HEALTHY_DAYS_PER_LAYOUT = 3;
const HOUR_S = 3600;
const WEEK_S = 168 * HOUR_S;
const METHODS = ['Spanwatch', ...CRACK_PEERS.map(({ name }) => name)];

/** For each structure, the sizes tried on one gauge alone, and those tried as a loss of stiffness. */
const SIZES = {
  rig: { gain: [0.01, 0.0125, 0.025, 0.05], stiffness: [0.05] },
  bridge: { gain: [0.025, 0.05, 0.1], stiffness: [0.05, 0.1] },
  crane: { gain: [0.05, 0.1, 0.2], stiffness: [0.2] },
};

interface Outcome {
  located: boolean;
  wrong: boolean;
}

const percent = (share: number) => `${Number((100 * share).toFixed(2))}%`;
const count = <Item>(items: Item[], test: (item: Item) => unknown) => `${items.filter(test).length}/${items.length}`;
const outcomeOf = (named: string[], cracked: string[]): Outcome => ({
  located: cracked.every((channel) => named.includes(channel)),
  wrong: named.some((channel) => !cracked.includes(channel)),
});
const tally = (outcomes: Outcome[]) =>
  `${count(outcomes, ({ located }) => located)} (${outcomes.filter(({ wrong }) => wrong).length})`;

function windowsOfAll(frames: StrainFrame[], continuous: boolean) {
  return frames.flatMap((frame, index) => windowsOf(frame, continuous && index > 0));
}

function learnPeers(frames: StrainFrame[], continuous: boolean) {
  const peers = CRACK_PEERS.map(({ create }) => create());
  for (const window of windowsOfAll(frames, continuous)) for (const peer of peers) peer.learn(window);
  return peers;
}

/** The gauge that a peer names most often from `fromMs` on. Its slips to other gauges are not held against it. */
function namedByPeer(peer: CrackPeer, frames: StrainFrame[], continuous: boolean, fromMs = 0) {
  const names = windowsOfAll(frames, continuous).flatMap((window) => {
    const name = peer.judge(window);
    return name && window.startMs >= fromMs ? name : [];
  });
  const times = (name: string) => names.filter((other) => other === name).length;
  return [...new Set(names)].sort((a, b) => times(b) - times(a)).slice(0, 1);
}

/** Undefined where no loss of stiffness in that member gives the change. */
function futureWith(trial: Trial, event: SimulatedEvent) {
  try {
    return trial.future([event]);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function locating(structure: StructureKind) {
  const { leadS, deadlineS } = TRIALS[structure];
  const { gain, stiffness } = SIZES[structure];
  const rows = [
    ...gain.map((size) => ({ label: `±${percent(size)}, one gauge`, type: 'gain' as const, size, sign: 0 })),
    ...stiffness.flatMap((size) => [
      { label: `+${percent(size)}, softened section`, type: 'crack' as const, size, sign: 1 },
      { label: `-${percent(size)}, load shed`, type: 'crack' as const, size, sign: -1 },
    ]),
  ].map((row) => ({
    ...row,
    outcomes: METHODS.map((): Outcome[] => []),
    promised: [] as boolean[],
    mentioned: [] as boolean[],
    delaysS: [] as number[],
  }));
  for (const seed of LOCATING_SEEDS) {
    const trial = prepareTrial({ structure, seed });
    const peers = learnPeers(trial.baseline, true);
    const { gauges } = trial.restore().report();
    for (const [index, { name: gauge }] of trial.pick(GAUGES_PER_LAYOUT).entries()) {
      for (const row of rows) {
        const future = futureWith(trial, { type: row.type, gauge, change: row.size * (row.sign || (-1) ** index) });
        if (!future) continue;
        const frames = [...framesOf(future, leadS + deadlineS)];
        const ours = trial.restore().feed(frames).flush();
        for (const peer of peers) peer.restart();
        const named = [ours.named(), ...peers.map((peer) => namedByPeer(peer, frames, true, trial.onsetMs))];
        for (const [method, names] of named.entries()) row.outcomes[method].push(outcomeOf(names, [gauge]));
        const crack = ours.cracks().find(({ channel }) => channel === gauge);
        if (crack) row.delaysS.push((crack.atMs - trial.onsetMs) / 1000);
        const detectable = gauges.find(({ channel }) => channel === gauge)?.detectableChange ?? Infinity;
        if (detectable <= row.size) row.promised.push(crack !== undefined);
        row.mentioned.push(crack !== undefined || mentions(ours, gauge));
      }
    }
  }
  console.log(`${structure}: located within ${deadlineS} s (cases that name a wrong gauge)\n`);
  printTable(
    ['Change', ...METHODS, 'Where stated as detectable', 'Named or listed', 'Median delay, s'],
    rows.map(({ label, outcomes, promised, mentioned, delaysS }) => [
      label,
      ...outcomes.map(tally),
      count(promised, Boolean),
      count(mentioned, Boolean),
      median(delaysS) ?? '',
    ]),
  );
}

function mentions(watcher: Watcher, gauge: string) {
  return watcher
    .cracks()
    .some(
      ({ alternatives = [], neighbours }) =>
        alternatives.includes(gauge) || neighbours.some(({ channel }) => channel === gauge),
    );
}

function paperCases() {
  const trials = SEEDS.slice(0, 2).map((seed) => prepareTrial({ structure: 'rig', seed }));
  const rows = [0.2, 0.05, -0.05, -0.2].map((change) => {
    const outcomes = trials.flatMap((trial) =>
      RIG_CRACK_PLACES.map((place) => {
        const cracked = trial.gauges.filter(({ member }) => member === place).map(({ name }) => name);
        return outcomeOf(trial.run([{ type: 'crack', gauge: place, change }]).named(), cracked);
      }),
    );
    return [percent(change), tally(outcomes)];
  });
  printTable(["The paper's eight cases, changed by", 'Located (wrong)'], rows);
}

/** Counts the hours in which each method was in alarm, and asks for our status at the end of each. */
function healthy(structure: 'bridge' | 'crane') {
  const alarmHours = METHODS.map(() => 0);
  const statuses: string[] = [];
  for (const seed of SEEDS) {
    const trial = prepareTrial(harshConditions(structure, seed, HEALTHY_DAYS_PER_LAYOUT, 2 * HOUR_S));
    const [watcher, future, peers] = [trial.restore(), trial.future([]), learnPeers(trial.baseline, true)];
    for (let hour = 0; hour < 24 * HEALTHY_DAYS_PER_LAYOUT; hour++) {
      const frames = [...framesOf(future, HOUR_S)];
      const { status } = watcher.feed(frames).report();
      statuses.push(status);
      const raised = watcher.findings.length > 0;
      watcher.findings.length = 0;
      const alarms = [
        raised || status === 'change',
        ...peers.map((peer) => namedByPeer(peer, frames, true).length > 0),
      ];
      for (const [method, alarm] of alarms.entries()) alarmHours[method] += Number(alarm);
    }
  }
  printTable(
    [`Healthy ${structure}`, ...METHODS, 'Hours ending in no-change'],
    [
      [
        `Hours with a false alarm, of ${statuses.length}`,
        ...alarmHours,
        count(statuses, (status) => status === 'no-change'),
      ],
    ],
  );
}

/** A sudden change has a narrower margin, so this tries what could pass for one. */
function healthyRig() {
  const seconds = 6 * HOUR_S;
  const wandering = (trial: Trial) => ({ trial, frames: [...withWander(framesOf(trial.future([]), seconds))] });
  const cases: Record<string, (seed: number) => { trial: Trial; frames: StrainFrame[]; gaps?: true }> = {
    'Gains that wander by ±0.5%': (seed) => wandering(prepareTrial({ structure: 'rig', seed, temperatureSwingK: 25 })),
    'The same, with loads of 0.6 to 1.5 times and three times the noise': (seed) =>
      wandering(prepareTrial({ ...harshConditions('rig', seed, 1, 617), noiseMicrostrain: 3 })),
    'Records of 3 min, with one gain 1.5% up in every other': (seed) => {
      const trial = prepareTrial({ structure: 'rig', seed });
      const [{ name }] = trial.pick(1);
      const records = [...sampled(trial.future([]), seconds, 180, 200)];
      const frames = records.flatMap((record, i) => withGains([record], { [name]: 1 + 0.015 * (i % 2) }));
      return { trial, frames, gaps: true };
    },
  };
  const rows = Object.entries(cases).map(([label, prepare]) => {
    const named = SEEDS.map((seed) => {
      const { trial, frames, gaps } = prepare(seed);
      const byPeers = learnPeers(trial.baseline, true).map((peer) => namedByPeer(peer, frames, !gaps));
      return [trial.restore().feed(frames).named(), ...byPeers];
    });
    return [label, ...METHODS.map((_, method) => count(named, (byMethod) => byMethod[method].length > 0))];
  });
  printTable(['Healthy rig, 6 h: layouts with a false crack', ...METHODS], rows);
}

function trialsOfEach(layouts: number) {
  const structures = Object.keys(TRIALS) as StructureKind[];
  return structures.map((structure) => SEEDS.slice(0, layouts).map((seed) => prepareTrial({ structure, seed })));
}

function faults() {
  const trials = trialsOfEach(3).flat();
  const rows = GAUGE_FAULTS.map((fault, index) => {
    const runs = trials.map((trial) => {
      const [cracked, ...others] = sightedGauges(trial, 0.2);
      const faulty = others[index % others.length];
      const watcher = trial.run([
        { type: 'fault', gauge: faulty, fault },
        { type: 'gain', gauge: cracked, change: -0.2 },
      ]);
      const named = watcher.named();
      return {
        reported: watcher.faulty().includes(faulty),
        asCrack: named.includes(faulty),
        ...outcomeOf(named, [cracked]),
      };
    });
    return [fault, count(runs, ({ reported }) => reported), count(runs, ({ asCrack }) => asCrack), tally(runs)];
  });
  printTable(
    ['Fault', 'Reported as a fault', 'Reported as a crack', '-20% elsewhere at the same time: located (wrong)'],
    rows,
  );
}

/** Gauges that few lifts reach, after a baseline that closed by itself. */
function deadAtTheTip() {
  const watchedH = 6;
  const runs = SEEDS.flatMap((seed) => {
    const options = { structure: 'crane', seed } as const;
    const outermost = createStrainSimulator(options).gauges.toSorted((a, b) => b.position[0] - a.position[0]);
    return outermost.slice(0, 4).map(({ name: gauge }) => {
      const events = [{ type: 'fault', fault: 'dead', gauge, atS: 2 * HOUR_S } as const];
      const simulator = createStrainSimulator({ ...options, events });
      const watcher = createWatcher().play(simulator, 2 * HOUR_S);
      const [sinceMs, { gauges }] = [watcher.state.crack.latestMs, watcher.report()];
      const found = watcher.play(simulator, watchedH * HOUR_S).findings.find(({ subject }) => subject === gauge);
      const sighted = gauges.some(({ channel, detectableChange }) => channel === gauge && detectableChange !== null);
      return { sighted, minutes: found?.kind === 'sensor-fault' ? (found.atMs - sinceMs) / 60_000 : undefined };
    });
  });
  const reported = (some: typeof runs) => count(some, ({ minutes }) => minutes !== undefined);
  printTable(
    [`Outermost gauges dead: reported in ${watchedH} h`, 'Of those that were no blind spots', 'Median minutes'],
    [
      [
        reported(runs),
        reported(runs.filter(({ sighted }) => sighted)),
        median(runs.flatMap(({ minutes }) => minutes ?? [])),
      ],
    ],
  );
}

const HARD_CASES: Record<string, (trial: Trial, gauges: string[]) => Outcome> = {
  'Two gauges at once, -20% and +15%': (trial, [a, b]) =>
    outcomeOf(
      trial
        .run([
          { type: 'gain', gauge: a, change: -0.2 },
          { type: 'gain', gauge: b, change: 0.15 },
        ])
        .named(),
      [a, b],
    ),
  'Two softened sections of +15%, 30 min apart': (trial, [a, b]) =>
    outcomeOf(
      trial
        .run(
          [
            { type: 'crack', gauge: a, change: 0.15 },
            { type: 'crack', gauge: b, change: 0.15, atS: 1800 },
          ],
          2 * 1800,
        )
        .named(),
      [a, b],
    ),
  'A section that softens to +15% over 3 weeks, seen for 2 min in 6 h': (trial, [gauge]) => {
    const future = trial.future([{ type: 'crack', gauge, change: 0.15, growS: 3 * WEEK_S }]);
    return outcomeOf(
      trial
        .restore()
        .feed(sampled(future, 3 * WEEK_S, 120, 6 * HOUR_S))
        .flush()
        .named(),
      [gauge],
    );
  },
  'A gauged member severed': (trial, [gauge]) =>
    outcomeOf(trial.run([{ type: 'sever', member: gauge }]).named(), [gauge]),
};

function hardCases() {
  const structures = trialsOfEach(6);
  const rows = Object.entries(HARD_CASES).map(([label, attempt]) => [
    label,
    ...structures.map((trials) => tally(trials.map((trial) => attempt(trial, sightedGauges(trial, 0.15))))),
  ]);
  const ungauged = structures.map((trials) => {
    const statuses = trials.flatMap((trial, index) => {
      const members = trial.members.filter(
        (name) => /chord|diagonal/.test(name) && !trial.gauges.some(({ member }) => member === name),
      );
      return members.length > 0
        ? trial.run([{ type: 'sever', member: members[(7 * index) % members.length] }]).report().status
        : [];
    });
    return ['change', 'unknown', 'no-change']
      .map((status) => statuses.filter((other) => other === status).length)
      .join(' / ');
  });
  printTable(
    ['Located (wrong)', ...Object.keys(TRIALS)],
    [...rows, ['An ungauged member severed: change / unknown / no-change', ...ungauged]],
  );
}

function selfClosing() {
  const rows = (Object.keys(TRIALS) as StructureKind[]).map((structure) => {
    const minutes = SEEDS.map((seed) => {
      const [simulator, watcher] = [createStrainSimulator({ structure, seed }), createWatcher()];
      while (watcher.report().baseline.phase === 'learning') watcher.play(simulator, 60);
      return simulator.elapsedS() / 60;
    });
    return [structure, Math.min(...minutes), median(minutes), Math.max(...minutes)];
  });
  printTable(['Minutes until the baseline closes', 'Least', 'Median', 'Most'], rows);
}

async function field() {
  const rows: string[][] = [];
  for (const split of Object.keys(FIELD_SPLITS) as (keyof typeof FIELD_SPLITS)[]) {
    const { baseline, record, channels, run } = await prepareFieldTrial(split);
    const byPeers = (gains: Record<string, number>) =>
      learnPeers(baseline, false).map((peer) => namedByPeer(peer, withGains(record, gains), false));
    const ours = run();
    const verdicts = byPeers({}).map((named) => (named.length > 0 ? 'false crack' : 'quiet'));
    rows.push([split, 'none', ours.named().length > 0 ? 'false crack' : ours.report().status, ...verdicts]);
    for (const change of ours.report().judged ? [-0.2, 0.2, -0.1, 0.1] : []) {
      const named = channels.map((channel) => [
        run({ [channel]: 1 + change }).named(),
        ...byPeers({ [channel]: 1 + change }),
      ]);
      const tallies = METHODS.map((_, method) =>
        tally(channels.map((channel, c) => outcomeOf(named[c][method], [channel]))),
      );
      rows.push([split, percent(change), ...tallies]);
    }
  }
  printTable(['Baseline', 'Injected', ...METHODS], rows);
}

function movedLoads() {
  const gaugeCounts = [24, 12, 6];
  const rows = Object.entries({ ...MOVED_LOADS, ...RESCALED }).map(([label, run]) => [
    label,
    ...gaugeCounts.map((gaugeCount) => count(MOVED_SEEDS, (seed) => run({ seed, gaugeCount }).named().length > 0)),
  ]);
  printTable(['False cracks', ...gaugeCounts.map((gauges) => `${gauges} gauges`)], rows);
}

/** Healthy measured bridges, seen by only a few of their gauges. */
async function fieldSubsets() {
  const sizes = [2, 3, 4, 6, 10, 16];
  const rows: string[][] = [];
  for (const split of Object.keys(FIELD_SPLITS) as (keyof typeof FIELD_SPLITS)[]) {
    const { baseline, record, channels } = await prepareFieldTrial(split);
    const findsCrack = (seed: number, size: number) => {
      const columns = createRandom(`${seed}/${size}`)
        .shuffled([...channels.keys()])
        .slice(0, size);
      const watcher = createWatcher().learn(withColumns(baseline, columns));
      return watcher.feed(withColumns(record, columns)).flush().named().length > 0;
    };
    rows.push([split, ...sizes.map((size) => count(SEEDS, (seed) => findsCrack(seed, size)))]);
  }
  printTable(['False cracks', ...sizes.map((size) => `${size} gauges`)], rows);
}

/** Other layouts and settings than the targets are for, with a gain on one gauge. */
function variants() {
  const cases = [
    ['Bridge, 8 gauges', 0.1, { structure: 'bridge', gaugeCount: 8 }, {}],
    ['Crane, 8 gauges', 0.2, { structure: 'crane', gaugeCount: 8 }, {}],
    ['Rig, crack.minChange of 0.004', 0.005, { structure: 'rig' }, { crack: { minChange: 0.004 } }],
    ['Rig, crack.minChange of 0.004', 0.0125, { structure: 'rig' }, { crack: { minChange: 0.004 } }],
  ] as const;
  const rows = cases.map(([label, size, options, settings]) => {
    const trials = SEEDS.map((seed) => prepareTrial({ ...options, seed }, settings));
    const outcomes = trials.flatMap((trial) =>
      trial
        .pick(GAUGES_PER_LAYOUT)
        .map(({ name: gauge }, index) =>
          outcomeOf(trial.run([{ type: 'gain', gauge, change: size * (-1) ** index }]).named(), [gauge]),
        ),
    );
    const falseCracks = count(trials, (trial) => trial.run([], HOUR_S).named().length > 0);
    return [label, `±${percent(size)}`, tally(outcomes), falseCracks];
  });
  printTable(['Case', 'Change', 'Located (wrong)', 'False cracks in a healthy hour'], rows);
}

/** Each closes its own baseline and stays healthy for some hours, and then one gauge changes. */
function otherStructures() {
  const cases = [
    ['Girder bridge', girderBridge, 300, 4, 0.2, TRIALS.bridge],
    ['The same, with a queue', (seed: number) => girderBridge(seed, 'queue'), 100, 4, 0.2, TRIALS.bridge],
    ['The same, cracked in the queue', (seed: number) => girderBridge(seed, 'queue'), 100, 2.5, 0.2, TRIALS.bridge],
    ['The same, with wind', (seed: number) => girderBridge(seed, 'wind'), 100, 4, 0.2, TRIALS.bridge],
    ['The same, with transports', (seed: number) => girderBridge(seed, 'transports'), 300, 4, 0.2, TRIALS.bridge],
    ['The same, with openings', (seed: number) => girderBridge(seed, 'opening'), 100, 4, 0.2, TRIALS.bridge],
    ['Tower crane', towerCrane, 300, 4, 0.2, TRIALS.crane],
    ...[5, 10, 20, 30].map(
      (hz) => [`Rig at ${hz} Hz`, (seed: number) => fastRig(seed, hz), 10, 1, 0.05, TRIALS.rig] as const,
    ),
  ] as const;
  const rows = cases.map(([label, create, layouts, hours, size, { deadlineS }]) => {
    const runs = Array.from({ length: layouts }, (_, index) => {
      const structure = create(SEEDS[0] + index);
      const watcher = createWatcher().play(structure, hours * HOUR_S);
      const falseCrack = watcher.named().length > 0;
      const cracked = index % structure.channels.length;
      const detectable = (watcher.report().gauges[cracked]?.detectableChange ?? Infinity) <= size;
      structure.gains[cracked] += size * (-1) ** index;
      const named = watcher.play(structure, deadlineS).flush().named();
      return { falseCrack, detectable, ...outcomeOf(named, [structure.channels[cracked]]) };
    });
    const quiet = runs.filter(({ falseCrack }) => !falseCrack);
    const promised = quiet.filter(({ detectable }) => detectable);
    return [
      label,
      hours,
      count(runs, ({ falseCrack }) => falseCrack),
      `±${percent(size)}`,
      tally(quiet),
      tally(promised),
    ];
  });
  printTable(
    ['Structure', 'Healthy hours', 'False cracks', 'Change', 'Located (wrong)', 'Where stated as detectable'],
    rows,
  );
}

const SECTIONS: Record<string, () => unknown> = {
  rig: () => locating('rig'),
  paper: paperCases,
  bridge: () => locating('bridge'),
  crane: () => locating('crane'),
  'healthy-bridge': () => healthy('bridge'),
  'healthy-crane': () => healthy('crane'),
  'healthy-rig': healthyRig,
  faults,
  'dead-tip': deadAtTheTip,
  hard: hardCases,
  closing: selfClosing,
  moved: movedLoads,
  variants,
  others: otherStructures,
  field: () =>
    fieldData ? field().then(fieldSubsets) : console.log('Set SPANWATCH_FIELD_DATA for the measured bridges.'),
};

const chosen = process.argv.slice(2);
for (const [name, section] of Object.entries(SECTIONS)) {
  if (chosen.length === 0 || chosen.includes(name)) await section();
}
