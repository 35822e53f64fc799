import { LIMITS } from '../../../streams/model/limits.js';
import { frameEndMs, type StrainFrame, samplesIn } from '../../../streams/model/strain.js';
import type { ReadOptions } from './options.js';
import { takeValues } from './spare-values.js';
import { countSkip, type FileSummary, type Recorded, showInstant } from './summary.js';
import { isNoDataCode, SMALLEST_NO_DATA_CODE } from './table/cells.js';
import { type Channel, chooseChannels } from './table/channels.js';
import { Foot, SUMMARY_ROWS } from './table/foot.js';
import { watchLabels } from './table/labels.js';
import type { Column, Layout } from './table/layout.js';
import type { RowSink } from './table/row-scanner.js';
import { type Clock, countingColumns, createClock, findTimeColumns } from './timing/clock.js';
import { Framer } from './timing/framer.js';
import type { DateOrder } from './timing/stamps.js';
import { StrayFilter } from './timing/strays.js';

const BLOCK_READINGS = 2 ** 17;
/** Not a power of two, which would put every channel's current reading in the same cache set. */
const BLOCK_ROWS = { fewest: 1000, most: 8000 };

/** Collects the rows of a strain table, and passes them on as frames. */
export class StrainTable implements RowSink {
  readonly numberColumns: Column[];
  readonly stampColumns: Column[];
  readonly dateOrder?: DateOrder;
  readonly cells: Float64Array;
  readonly isUntimed: boolean;
  row = 0;
  private readonly foot?: Foot;
  private readonly clock: Clock;
  private readonly framer: Framer;
  private readonly strays: StrayFilter;
  private readonly channels: Channel[];
  private readonly timesMs: Float64Array;
  private readonly checkLabels?: (timeMs: number) => void;
  private latestMs = Date.now() + LIMITS.futureMs;

  constructor(
    layout: Layout,
    options: ReadOptions,
    private readonly summary: FileSummary,
    private readonly emit: (recorded: Recorded) => void,
  ) {
    const timeColumns = findTimeColumns(layout, options);
    const others = layout.columns.filter((column) => !timeColumns.includes(column));
    this.checkLabels = watchLabels(others);
    const { channels, ignored } = chooseChannels(others, options);
    const groups = groupByClock(channels, timeColumns);
    const group = groups[options.clockIndex ?? 0];
    this.channels = group.channels;
    this.clock = createClock(layout, group.timeColumns, options);
    describe(summary, this.channels, this.clock);
    Object.assign(summary, { clocks: groups.length, ignoredColumns: ignored });

    const { columns, dateOrder } = this.clock;
    const channelColumns = this.channels.map(({ column }) => column);
    this.dateOrder = dateOrder;
    this.stampColumns = dateOrder ? columns : [];
    this.numberColumns = [...channelColumns, ...(dateOrder ? [] : columns)];

    const blockRows = Math.min(BLOCK_ROWS.most, Math.max(BLOCK_ROWS.fewest, BLOCK_READINGS / this.channels.length));
    this.timesMs = new Float64Array(Math.floor(blockRows / 1000) * 1000);
    this.cells = takeValues(this.timesMs.length * (this.channels.length + columns.length));
    this.isUntimed = columns.length === 0;
    // Stamps cannot be added up, so a row of totals among them has no time, and is refused for that.
    // Summed times give it away by themselves, which saves adding up the readings.
    const stride = this.timesMs.length;
    if (this.isUntimed) this.foot = new Foot(this.cells, stride, channelColumns);
    else if (!dateOrder) this.foot = new Foot(this.cells.subarray(channelColumns.length * stride), stride, columns);
    this.strays = new StrayFilter(
      (frame) => this.accept(frame),
      (frame) =>
        countSkip(summary, 'rows stamped far from those around them', showInstant(frame.startMs), samplesIn(frame)),
    );
    const names = this.channels.map(({ name }) => name);
    this.framer = new Framer({ ...this.clock, channels: names }, summary, (frame) => this.strays.add(frame));
  }

  add(): string | undefined {
    const { cells, timesMs, row } = this;
    let sum = 0;
    for (let at = this.channels.length * timesMs.length + row; at < cells.length; at += timesMs.length)
      sum += cells[at];
    const timeMs = this.clock.timeMs(sum);
    if (!Number.isFinite(timeMs)) return 'rows with no readable time';
    if (timeMs > this.latestMs) {
      this.latestMs = Date.now() + LIMITS.futureMs;
      if (timeMs > this.latestMs) return 'rows stamped more than a day ahead of this clock';
    }
    this.checkLabels?.(timeMs);
    timesMs[this.row++] = timeMs;
    if (this.row === timesMs.length) this.frameBlock(true);
    return undefined;
  }

  drain(): void {
    this.frameBlock(false);
    this.strays.settle();
  }

  end(): void {
    this.drain();
    if (this.row > 0) countSkip(this.summary, SUMMARY_ROWS, 'the foot of the table', this.row);
  }

  /** Rows that seem to be a foot wait at the start of the next block, and are readings after all if more rows follow. */
  private frameBlock(moreFollow: boolean): void {
    const { cells, timesMs, row } = this;
    const stride = timesMs.length;
    const heldRows = this.foot?.heldRows(row, moreFollow) ?? 0;
    const rows = row - heldRows;
    this.framer.add({ timesMs: timesMs.subarray(0, rows), values: cells, stride });
    timesMs.copyWithin(0, rows, row);
    for (let start = 0; start < cells.length; start += stride) cells.copyWithin(start, start + rows, start + row);
    this.row = heldRows;
  }

  private accept(frame: StrainFrame): void {
    const { summary } = this;
    const rows = samplesIn(frame);
    for (const [c, channel] of this.channels.entries()) {
      summary.missingReadings += convert(frame.values.subarray(c * rows, (c + 1) * rows), channel);
    }
    summary.rows += rows;
    summary.sampleRateHz ??= frame.sampleRateHz;
    summary.startMs = Math.min(summary.startMs ?? frame.startMs, frame.startMs);
    summary.endMs = Math.max(summary.endMs ?? frame.startMs, frameEndMs(frame));
    this.emit({ type: 'frame', frame });
  }
}

/** Puts readings into the product's units, in place, and returns how many are missing. */
function convert(values: Float64Array, { unit: { scale, offset } }: Channel): number {
  const ordinary = Math.min(SMALLEST_NO_DATA_CODE, LIMITS.reading / scale);
  const converts = scale !== 1 || offset !== 0;
  let missing = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (!(Math.abs(value) < ordinary) && (isNoDataCode(value) || !(Math.abs(value * scale) < LIMITS.reading))) {
      values[i] = Number.NaN;
      missing++;
    } else if (converts) values[i] = value * scale + offset;
  }
  return missing;
}

/** Where a file has several time columns, each serves the channels to its right. Equal ones are one clock. */
function groupByClock(channels: Channel[], timeColumns: Column[]): { timeColumns: Column[]; channels: Channel[] }[] {
  const counting = countingColumns(timeColumns);
  if (counting.length < 2) return [{ timeColumns, channels }];
  const groups = new Map<string, { timeColumns: Column[]; channels: Channel[] }>();
  for (const channel of channels) {
    const own = counting.findLast(({ index }) => index < channel.column.index) ?? counting[0];
    const key = own.sample.join();
    const group = groups.get(key) ?? { timeColumns: [own], channels: [] };
    group.channels.push(channel);
    groups.set(key, group);
  }
  return [...groups.values()];
}

function describe(summary: FileSummary, channels: readonly Channel[], clock: Clock): void {
  summary.absoluteTime = clock.absolute;
  summary.zoneUnknown = clock.zoneUnknown;
  summary.columns = channels.map(({ name, role, unitText }) => ({ name, role, unit: unitText }));
  summary.assumptions.push(...clock.assumptions);
  if (channels.some(({ role, unitText }) => role === 'strain' && unitText === '')) {
    summary.assumptions.push('Columns with no unit are taken as microstrain (--unit).');
  }
  if (channels.some(({ name }) => name.includes('\uFFFD'))) {
    summary.assumptions.push('The file is taken as UTF-8, which garbles some of its names (--encoding).');
  }
}
