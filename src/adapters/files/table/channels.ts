import picomatch from 'picomatch';
import { InputError } from '../../../../streams/model/input-error.js';
import { LIMITS } from '../../../../streams/model/limits.js';
import type { ReadOptions } from '../options.js';
import { excerpt, type FileSummary } from '../summary.js';
import { isNoDataCode, isNumber, isWord, parseNumber } from './cells.js';
import { isTimeName, unitOfKnownColumn, wordsOf } from './headings.js';
import type { Column } from './layout.js';
import { type Quantity, type Unit, unitNamed } from './units.js';

/** A column that is read, and the unit that it is read in. */
export interface Channel {
  column: Column;
  name: string;
  role: 'strain' | 'load' | 'temperature';
  unit: Unit;
  unitText: string;
}

export interface ChannelChoice {
  channels: Channel[];
  ignored: FileSummary['ignoredColumns'];
}

/** Thrown for a table that holds no gauge. */
export class NoStrainError extends InputError {}

const COUNTER_NAME = /^(record|rec(no|num)?|index|idx|id|no\.?|nr\.?|#|row|scan|seq|samples?|counter|unnamed: \d+)$/i;
const OTHER_QUANTITY_NAME =
  /(^|[^a-z])(p?temp(erat[a-z]*)?|batt(ery|v)?|volt(age|s)?|humidity|rh|wind$|wind.?dir[a-z]*|accel[a-z]*|load|force|kraft|weight|speed|displacement|deflection|position|tilt|pressure|comments?|remarks?|notes?|status|flags?)([^a-z]|$)/i;
const PART_OF_A_STAMP = /^([Yy]ear|[Mm]onth|[Dd]ay|[Hh]our|[Mm]inute|[Ss]econd|ms|msec|[Mm]illiseconds?)$/;
/** An NI input that was given no name or scale, and so records volts. */
const RAW_INPUT_NAME = /^\w+\/ai\d+/i;
const STRAIN_NAME = /strain|gauge|gage|dehnung|^(sg|dms)/i;
const BREAKING_MICROSTRAIN = 200_000;
const NAMES_IN_A_MESSAGE = 8;

const asItIs = (quantity: Quantity): Unit => ({ quantity, scale: 1, offset: 0 });

/** Tells the gauges from the other columns. Load and temperature are read only when the settings name them. */
export function chooseChannels(columns: readonly Column[], options: ReadOptions): ChannelChoice {
  const choice = sortColumns(columns, options);
  const gauges = choice.channels.filter(({ role }) => role === 'strain');
  if (gauges.length === 0) throw noStrain(choice.ignored);
  if (gauges.length > LIMITS.gauges) {
    throw new InputError(`it has ${gauges.length} gauges, over the limit of ${LIMITS.gauges}. Pick with --channels.`);
  }
  const absurd = gauges.find(({ column, unit }) => isIncredible(column.sample, unit));
  if (absurd) {
    throw new InputError(
      `readings such as ${excerpt(absurd.column.sample.find(isNumber) ?? '')} in ${excerpt(absurd.column.text)} are far ` +
        `too large to be in ${absurd.unitText}. Give their true unit with --unit.`,
    );
  }
  const long = gauges.find(({ name }) => name.length > LIMITS.nameLength);
  if (long) throw new InputError(`the name ${excerpt(long.name)} has over ${LIMITS.nameLength} characters.`);
  return choice;
}

function sortColumns(columns: readonly Column[], options: ReadOptions): ChannelChoice {
  const globs = options.channels?.split(/,(?![^{([]*[})\]])/).map((glob) => glob.trim());
  const matches = globs && picomatch(globs.filter(Boolean), { bash: true, dot: true });
  const choice: ChannelChoice = { channels: [], ignored: [] };
  for (const column of columns) {
    const names = [column.name, column.text];
    const listed = names.some((name) => globs?.includes(name));
    const picked = matches && (listed || names.some((name) => name !== '' && matches(name)));
    const read = companion(column, options) ?? gauge(column, options, picked, listed);
    if (typeof read !== 'string') choice.channels.push({ ...read, name: uniqueName(read.name, choice.channels) });
    else if (column.text !== '' || column.sample.some(Boolean))
      choice.ignored.push({ name: column.name, reason: read, quantity: quantityOf(column) });
  }
  return choice;
}

/** The gauges of a table that has no rows to go by. */
export function gaugeNames(columns: readonly Column[], options: ReadOptions): string[] {
  const { channels } = sortColumns(
    columns.filter((column) => !isTimeName(column)),
    options,
  );
  return channels.filter(({ role }) => role === 'strain').map(({ name }) => name);
}

function quantityOf(column: Column): Quantity | undefined {
  return unitNamed(column.unit)?.quantity ?? (/temp/i.test(column.name) ? 'temperature' : undefined);
}

function companion(column: Column, options: ReadOptions): Channel | undefined {
  const wanted = [options.loadChannel, ...(options.temperatureChannels ?? [])];
  const name = wanted.find((one) => one === column.name || one === column.text);
  if (name === undefined) return undefined;
  const role = name === options.loadChannel ? 'load' : 'temperature';
  const unitText = unitOfKnownColumn(column);
  const unit = unitNamed(unitText);
  if (unit?.quantity !== role) return { column, name, role, unit: asItIs(role), unitText: column.unit };
  const scale = role === 'load' ? unit.scale / (options.kgPerLoadUnit ?? 1) : unit.scale;
  return { column, name, role, unit: { ...unit, scale }, unitText };
}

/** The column as a gauge, or the reason why it is none. */
function gauge(column: Column, options: ReadOptions, picked: boolean | undefined, listed: boolean): Channel | string {
  const { name, sample } = column;
  if (picked === false) return 'not picked by --channels';
  if (name === '' || (/^Untitled/.test(name) && !sample.some(Boolean))) return 'has no name';
  if (COUNTER_NAME.test(name) && !listed) return 'counts rows';
  const words = sample.filter(isWord);
  if (words.length * 2 > sample.length || (words.length > 0 && !sample.some(isNumber) && column.unit === '')) {
    return `holds text, such as ${excerpt(words[0])}`;
  }
  const stated = unitNamed(column.unit);
  if (stated?.quantity === 'strain' && !(options.unit && isIncredible(sample, stated))) {
    return { column, name, role: 'strain', unit: stated, unitText: column.unit };
  }
  if (column.unit !== '' && stated?.quantity !== 'strain' && !(listed && options.unit))
    return `is in ${excerpt(column.unit)}`;

  const anyName = picked && options.channels !== '*';
  const otherName =
    RAW_INPUT_NAME.test(name) ||
    PART_OF_A_STAMP.test(name) ||
    (OTHER_QUANTITY_NAME.test(wordsOf(column)) && !STRAIN_NAME.test(name));
  if (otherName && !anyName) return 'is not strain, by its name';
  const unit = unitNamed(options.unit ?? '') ?? asItIs('strain');
  return { column, name, role: 'strain', unit, unitText: options.unit ?? '' };
}

/** Whether most readings would stretch steel past breaking, as when microstrain is labelled as strain. */
function isIncredible(sample: readonly string[], { scale }: Unit): boolean {
  if (scale <= 1) return false;
  const readings = sample
    .map((cell) => parseNumber(cell))
    .filter((value) => Number.isFinite(value) && !isNoDataCode(value));
  return readings.filter((value) => Math.abs(value * scale) > BREAKING_MICROSTRAIN).length * 2 > readings.length;
}

function uniqueName(name: string, taken: readonly Channel[]): string {
  let copies = taken.filter(({ column }) => column.name === name).length;
  let unique = name;
  while (taken.some((channel) => channel.name === unique)) unique = `${name} #${Math.max(2, ++copies)}`;
  return unique;
}

function noStrain(ignored: ChannelChoice['ignored']): InputError {
  const reasons = ignored.slice(0, NAMES_IN_A_MESSAGE).map(({ name, reason }) => `${excerpt(name)} ${reason}`);
  if (ignored.length > NAMES_IN_A_MESSAGE) reasons.push(`and ${ignored.length - NAMES_IN_A_MESSAGE} more`);
  return new NoStrainError(
    `it has no strain column${reasons.length > 0 ? `: ${reasons.join('; ')}` : ''}. ` +
      'If one of them is strain, name it with --channels and give its unit with --unit.' +
      (ignored.some(({ quantity }) => quantity === 'length') ? ' A pass needs position_m and deflection_mm.' : ''),
  );
}
