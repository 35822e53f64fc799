import { mkdir, open } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Command, Option } from 'commander';
import { InputError } from '../../streams/model/input-error.js';
import { LIMITS } from '../../streams/model/limits.js';
import type { SimulatedEvent, StructureKind } from '../simulate/strain/index.js';
import type { SurveyPad } from '../simulate/survey.js';
import {
  crackEvent,
  faultEvent,
  numberBetween,
  padEvent,
  repeated,
  seconds,
  severEvent,
  wholeBetween,
} from './simulate-flags.js';

interface StrainFlags {
  seed: number;
  out?: string;
  from: number;
  duration: number;
  gauges?: number;
  rate?: number;
  noise?: number;
  temperatureSwing?: number;
  loadScale?: number;
  loadChannel?: string;
  crack?: SimulatedEvent[];
  sever?: SimulatedEvent[];
  fault?: SimulatedEvent[];
  layout?: boolean;
}

interface FogFlags {
  seed: number;
  out: string;
  passes: number;
  span?: number;
  temperatureSwing: number;
  pad?: SurveyPad[];
}

const STRAIN_STRUCTURES: Record<StructureKind, { description: string; duration: string }> = {
  rig: { description: "the paper's 24-gauge truss, cycled at 0.2 Hz", duration: '10m' },
  crane: { description: 'a crane jib with random lifts, wind and idle spells', duration: '4h' },
  bridge: { description: 'a two-lane truss bridge under mixed traffic', duration: '2h' },
};

export function simulateCommand(): Command {
  const command = new Command('simulate').description('write simulated recordings that analyze and send can read');
  for (const structure of ['rig', 'crane', 'bridge'] as const) command.addCommand(strainCommand(structure));
  return command.addCommand(fogCommand());
}

function seeded(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .option('--seed <n>', 'the same seed gives the same structure and loads', wholeBetween(0, 2 ** 32), 1);
}

function strainCommand(structure: StructureKind): Command {
  const { description, duration } = STRAIN_STRUCTURES[structure];
  const command = seeded(structure, description)
    .option('--out <file>', 'the CSV file to write (default: standard output)')
    .addOption(
      new Option('--duration <time>', 'how long to record, as in 90s, 10m, 2h or 30d')
        .argParser(seconds)
        .default(seconds(duration), duration),
    )
    .option('--from <time>', 'start recording this far into the simulation', seconds, 0)
    .option('--gauges <n>', 'how many gauges (default: 24)', wholeBetween(1, LIMITS.gauges))
    .option('--rate <hz>', 'the sample rate (default: rig 80, crane 10, bridge 20)', numberBetween(0.1, 10_000))
    .option('--noise <microstrain>', "the noise's standard deviation (default: 1, bridge 0.5)", numberBetween(0, 1000))
    .option('--temperature-swing <k>', 'half the range of temperature (default: 15, rig 1)', numberBetween(0, 100))
    .option('--load-scale <factor>', 'multiplies every load; 0 is idle (default: 1)', numberBetween(0, 100))
    .option('--crack <gauge:change@time>', 'a crack, as in SG07:-0.1@90m; add +2h to grow it', repeated(crackEvent))
    .option('--sever <member@time>', 'a severed member, named by itself or by its gauge', repeated(severEvent))
    .option(
      '--fault <gauge:fault@time>',
      'a gauge fault, as in SG12:stuck@5m; add +10m to end it',
      repeated(faultEvent),
    )
    .option('--layout', 'list each gauge with its member, in place of readings');
  if (structure === 'crane') command.option('--load-channel <name>', 'add a column with the hook load in kg');
  return command.action((flags: StrainFlags) => simulateStrain(structure, flags));
}

async function simulateStrain(structure: StructureKind, flags: StrainFlags): Promise<void> {
  const { createStrainSimulator } = await import('../simulate/strain/index.js');
  const { layoutCsv, strainCsv } = await import('../simulate/strain/csv.js');
  const events = [flags.crack, flags.sever, flags.fault].flatMap((some) => some ?? []);
  const endS = flags.from + flags.duration;
  const late = events.find(({ atS = 0 }) => atS >= endS);
  if (late)
    throw new InputError(`The ${late.type} at ${late.atS} s is after the record ends at ${endS} s. Raise --duration.`);
  const simulator = createStrainSimulator({
    structure,
    events,
    seed: flags.seed,
    gaugeCount: flags.gauges,
    sampleRateHz: flags.rate,
    noiseMicrostrain: flags.noise,
    temperatureSwingK: flags.temperatureSwing,
    loadScale: flags.loadScale,
    loadChannel: flags.loadChannel,
  });
  simulator.skip(flags.from);
  await write(flags.layout ? [layoutCsv(simulator)] : strainCsv(simulator, flags.duration), flags.out);
}

function fogCommand(): Command {
  return seeded('fog', 'passes of a FOG trolley over one span, with gyro drift and odometer error')
    .requiredOption('--out <folder>', 'where to write one CSV file for each pass')
    .option('--passes <n>', 'how many passes', wholeBetween(1, 10_000), 20)
    .option('--span <m>', 'the length of the span (default: 9.7)', numberBetween(2, 2000))
    .option('--temperature-swing <k>', 'half the range of temperature', numberBetween(0, 100), 10)
    .option('--pad <m:mm@pass>', 'a pad on the deck from that pass on, as in 4.85:2@17', repeated(padEvent))
    .action(simulateFog);
}

async function simulateFog({ seed, out, passes, span, temperatureSwing, pad = [] }: FogFlags): Promise<void> {
  const { surveyFiles } = await import('../simulate/survey.js');
  const files = surveyFiles({ seed, passes, spanM: span, temperatureSwingK: temperatureSwing, pads: pad });
  await mkdir(out, { recursive: true });
  for (const { name, csv } of files) await write([csv()], join(out, name));
}

/** Never over an existing file, which may be a real recording. */
async function write(pieces: Iterable<string>, path?: string): Promise<void> {
  try {
    await pipeline(pieces, path ? (await open(path, 'wx')).createWriteStream() : process.stdout);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EEXIST') throw new InputError(`${path} exists already. Name another place with --out.`);
    // A reader such as `head` has all that it wants.
    if (code !== 'EPIPE') throw error;
  }
}
