import { basename } from 'node:path';
import { passFromGyro } from '../../../streams/deflection/gyro.js';
import { InputError } from '../../../streams/model/input-error.js';
import { LIMITS } from '../../../streams/model/limits.js';
import type { Pass } from '../../../streams/model/pass.js';
import type { ReadOptions } from './options.js';
import { describeRefusals, excerpt, type FileSummary, type Recorded } from './summary.js';
import { isNoDataCode } from './table/cells.js';
import { isDeflectionName, isPositionName, isTimeName, unitOfKnownColumn } from './table/headings.js';
import type { Column, Layout } from './table/layout.js';
import type { RowSink } from './table/row-scanner.js';
import { type Unit, unitNamed } from './table/units.js';

type Profile = Pick<Pass, 'spacingM' | 'positionM' | 'deflectionMm'>;

const isGyroName = ({ name }: Column): boolean => /^gyro/i.test(name);
const isOdometerName = ({ name }: Column): boolean => /^odometer/i.test(name);

/** A column, and what it holds in the unit that a pass takes. */
interface Measure {
  column: Column;
  /** Its place in a row's cells. */
  cell: number;
  scale: number;
  offset: number;
  values: number[];
}

/** A strain table may have such columns too, but then it has gauges beside them. */
export function isPassLayout({ columns }: Layout): boolean {
  const isProfile = columns.some(isPositionName) && columns.some(isDeflectionName);
  const isGyro = columns.some(isOdometerName) && columns.some(isGyroName);
  return (isProfile || isGyro) && !columns.some(({ unit }) => unitNamed(unit)?.quantity === 'strain');
}

/**
 * Collects the rows of a pass: a profile, or what the trolley's gyro and odometer recorded. A pass has no time of its
 * own, and is placed like a file whose time restarts.
 */
export class PassTable implements RowSink {
  readonly numberColumns: Column[] = [];
  readonly stampColumns = [];
  readonly cells: Float64Array;
  readonly row = 0;
  readonly isUntimed = false;
  private readonly measures: Measure[] = [];
  /** A row that lacks one of these is left out. */
  private readonly required: Measure[];
  private readonly temperature?: Measure;
  private readonly profile: () => Profile;

  constructor(
    { columns }: Layout,
    { rate }: ReadOptions,
    private readonly summary: FileSummary,
    private readonly emit: (recorded: Recorded) => void,
  ) {
    summary.kind = 'pass';
    const named = (isName: (column: Column) => boolean): Column => columns.filter(isName)[0];
    if (columns.some(isDeflectionName) && columns.some(isPositionName)) {
      const position = this.measure(named(isPositionName), 'position', 'm');
      const deflection = this.measure(named(isDeflectionName), 'deflection', 'mm');
      this.required = [position, deflection];
      this.profile = () => profileOf(listed(position), listed(deflection));
    } else {
      const odometer = this.measure(named(isOdometerName), 'odometer', 'm');
      const gyro = this.measure(named(isGyroName), 'gyro', 'deg/s');
      const time = columns.some(isTimeName) ? this.measure(named(isTimeName), 'time', 's') : undefined;
      if (!time && !rate) throw new InputError('gyro rates need a time column, or the sample rate with --rate.');
      // A missing rate is for the integration to refuse: leaving its row out would bend the profile.
      this.required = [odometer];
      this.profile = () =>
        passFromGyro({
          gyroRateDegS: listed(gyro),
          odometerM: listed(odometer),
          elapsedS: time && listed(time),
          sampleRateHz: rate,
        });
    }
    const temperature =
      columns.find(({ name }) => /^temp/i.test(name)) ??
      columns.find(({ unit }) => unitNamed(unit)?.quantity === 'temperature');
    this.temperature = temperature && this.measure(temperature, 'temperature', '°C');
    this.cells = new Float64Array(this.measures.length);
    summary.ignoredColumns = columns
      .filter((column) => column.text !== '' && !this.numberColumns.includes(column))
      .map(({ name }) => ({ name, reason: 'is not part of a pass' }));
  }

  add(): string | undefined {
    const { cells } = this;
    const lacking = this.required.find((measure) => !Number.isFinite(readingOf(cells, measure)));
    if (lacking) return `rows with no reading in ${excerpt(lacking.column.text)}`;
    if (++this.summary.rows > LIMITS.passPoints) {
      throw new InputError(`the pass has over ${LIMITS.passPoints} points. Split it, or export fewer.`);
    }
    for (const measure of this.measures) measure.values.push(readingOf(cells, measure));
    return undefined;
  }

  /** Part of a pass is of no use. */
  drain(): void {}

  end(): void {
    if (this.summary.rows < 2) {
      throw new InputError(`a pass needs at least two rows of plain numbers.${describeRefusals(this.summary)}`);
    }
    const temperatures = this.temperature?.values.filter(Number.isFinite) ?? [];
    const meanC = temperatures.reduce((sum, one) => sum + one, 0) / temperatures.length;
    const temperatureC = temperatures.length > 0 ? meanC : undefined;
    this.emit({
      type: 'pass',
      pass: { ...this.profile(), timeMs: 0, temperatureC, source: basename(this.summary.file) },
    });
  }

  private measure(column: Column, role: string, wantedUnit: string): Measure {
    const wanted = unitNamed(wantedUnit) as Unit;
    const stated = wanted.quantity === 'turning' ? turningUnitOf(column) : unitOfKnownColumn(column);
    const unit = stated ? unitNamed(stated) : wanted;
    if (unit?.quantity !== wanted.quantity) {
      throw new InputError(`${excerpt(stated)} in ${excerpt(column.text)} is no unit of ${role}. Use ${wantedUnit}.`);
    }
    if (!stated) this.summary.assumptions.push(`${excerpt(column.text)} gives no unit, and is taken as ${wantedUnit}.`);
    this.summary.columns.push({ name: column.name, role, unit: stated });
    const cell = this.numberColumns.push(column) - 1;
    const measure = { column, cell, scale: unit.scale / wanted.scale, offset: unit.offset, values: [] };
    this.measures.push(measure);
    return measure;
  }
}

/** A name cannot hold a slash, so `gyro_rate_deg_s` stands for deg/s. */
function turningUnitOf({ name, unit }: Column): string {
  return unit || (/[ _](deg|m?rad)[ _]([a-z]+)$/i.exec(name)?.slice(1).join('/') ?? '');
}

function readingOf(cells: Float64Array, { cell, scale, offset }: Measure): number {
  const value = cells[cell];
  // A position in whole millimetres passes through every positive code.
  return value < 0 && isNoDataCode(value) ? Number.NaN : value * scale + offset;
}

const listed = ({ values }: Measure): Float64Array => Float64Array.from(values);

function profileOf(positionM: Float64Array, deflectionMm: Float64Array): Profile {
  const spacingM = Math.abs(positionM[positionM.length - 1] - positionM[0]) / (positionM.length - 1);
  return { spacingM, positionM, deflectionMm };
}
