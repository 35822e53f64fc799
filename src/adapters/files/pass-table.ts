import { basename } from 'node:path';
import { InputError } from '../../../streams/model/input-error.js';
import { LIMITS } from '../../../streams/model/limits.js';
import type { ReadOptions } from './options.js';
import { excerpt, type FileSummary, type Recorded } from './summary.js';
import { isNoDataCode } from './table/cells.js';
import { isDeflectionName, isPositionName, unitOfKnownColumn } from './table/headings.js';
import type { Column, Layout } from './table/layout.js';
import type { RowSink } from './table/row-scanner.js';
import { type Quantity, type Unit, unitNamed } from './table/units.js';

const MM_PER_M = 1000;

interface Measure {
  column: Column;
  unit: Unit;
}

/** A strain table may have position and deflection columns too, but then it has gauges beside them. */
export function isPassLayout({ columns }: Layout, options: ReadOptions): boolean {
  if (!columns.some(isPositionName) || !columns.some(isDeflectionName)) return false;
  return options.unit !== undefined || !columns.some(({ unit }) => unitNamed(unit)?.quantity === 'strain');
}

/** Collects the rows of a pass. A pass has no time of its own: it is placed like a file whose time restarts. */
export class PassTable implements RowSink {
  readonly numberColumns: Column[] = [];
  readonly stampColumns = [];
  private readonly position: Measure;
  private readonly deflection: Measure;
  private readonly temperature?: Measure;
  private readonly positionM: number[] = [];
  private readonly deflectionMm: number[] = [];
  private readonly temperatures = { sum: 0, count: 0 };

  constructor(
    { columns }: Layout,
    private readonly summary: FileSummary,
    private readonly emit: (recorded: Recorded) => void,
  ) {
    summary.kind = 'pass';
    this.position = this.measure(columns.filter(isPositionName)[0], 'position', 'length', 'm');
    this.deflection = this.measure(columns.filter(isDeflectionName)[0], 'deflection', 'length', 'mm');
    const temperature = columns.find(({ name }) => /^temp/i.test(name));
    this.temperature = temperature && this.measure(temperature, 'temperature', 'temperature', '°C');
    summary.ignoredColumns = columns
      .filter((column) => column.text !== '' && !this.numberColumns.includes(column))
      .map(({ name }) => ({ name, reason: 'is not part of a pass' }));
  }

  add(cells: Float64Array): string | undefined {
    const positionMm = cells[this.position.column.index] * this.position.unit.scale;
    const deflectionMm = reading(cells, this.deflection);
    if (!Number.isFinite(positionMm)) return 'rows with no readable position';
    if (!Number.isFinite(deflectionMm)) return 'rows with no deflection';
    if (this.positionM.length === LIMITS.passPoints) {
      throw new InputError(`the pass has over ${LIMITS.passPoints} points. Split it, or export fewer.`);
    }
    const exact = this.position.unit.scale === MM_PER_M;
    this.positionM.push(exact ? cells[this.position.column.index] : positionMm / MM_PER_M);
    this.deflectionMm.push(deflectionMm);
    const temperatureC = this.temperature ? reading(cells, this.temperature) : Number.NaN;
    if (Number.isFinite(temperatureC)) {
      this.temperatures.sum += temperatureC;
      this.temperatures.count++;
    }
    return undefined;
  }

  /** Part of a pass is of no use. */
  drain(): void {}

  end(): void {
    const { positionM, summary } = this;
    const { sum, count } = this.temperatures;
    if (positionM.length < 2) throw new InputError('a pass needs at least two rows with a position and a deflection.');
    Object.assign(summary, { rows: positionM.length, startMs: 0, endMs: 0 });
    const pass = {
      timeMs: 0,
      spacingM: Math.abs(positionM[positionM.length - 1] - positionM[0]) / (positionM.length - 1),
      positionM: Float64Array.from(positionM),
      deflectionMm: Float64Array.from(this.deflectionMm),
      temperatureC: count > 0 ? sum / count : undefined,
      source: basename(summary.file),
    };
    this.emit({ type: 'pass', pass });
  }

  private measure(column: Column, role: string, quantity: Quantity, usualUnit: string): Measure {
    const stated = unitOfKnownColumn(column);
    const unit = unitNamed(stated || usualUnit);
    if (unit?.quantity !== quantity) {
      throw new InputError(
        `${excerpt(stated)} in ${excerpt(column.text)} is no unit of ${quantity}. Use ${usualUnit}.`,
      );
    }
    if (!stated) this.summary.assumptions.push(`${excerpt(column.text)} gives no unit, and is taken as ${usualUnit}.`);
    this.summary.columns.push({ name: column.name, role, unit: stated });
    this.numberColumns.push(column);
    return { column, unit };
  }
}

function reading(cells: Float64Array, { column, unit }: Measure): number {
  const value = cells[column.index];
  return isNoDataCode(value) ? Number.NaN : value * unit.scale + unit.offset;
}
