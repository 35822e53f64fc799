import { InputError } from '../../../../streams/model/input-error.js';
import { LIMITS } from '../../../../streams/model/limits.js';
import type { StrainFrame } from '../../../../streams/model/strain.js';
import { RECORD_GAP_MS } from '../../../../streams/model/strain.js';
import { takeValues } from '../spare-values.js';
import { countSkip, type FileSummary, showInstant } from '../summary.js';
import { type Cadence, findCadence, rowsAtCadence } from './cadence.js';
import { refuseClockChange } from './local-time.js';
import { ERA_GAP_MS } from './strays.js';

const ROWS_THAT_SHOW_A_CADENCE = 128;
const LONE_ROW_CADENCE: Cadence = { periodMs: 1000, toleranceMs: 500, coarse: false };
/** How far a frame's period may be squeezed to keep up with its stamps. */
const SHORTEST_PERIOD_SHARE = 0.1;

/** Rows with their stamps. Reading `i` of channel `c` is `values[c * stride + i]`. */
export interface Block {
  timesMs: Float64Array;
  values: Float64Array;
  stride: number;
}

export interface FramerOptions {
  channels: string[];
  /** Set when the rows have no stamps of their own. */
  cadence?: Cadence;
}

/** Cuts stamped rows into evenly spaced frames that hold each row once, and that abut wherever the rows do. */
export class Framer {
  private cadence: Cadence | undefined;
  private firstStampMs = Number.NaN;
  private lastStampMs = Number.NaN;
  private endMs = Number.NaN;
  /** Added to the stamps after a restart of the file's own time. */
  private shiftMs = 0;

  constructor(
    private readonly options: FramerOptions,
    private readonly summary: FileSummary,
    private readonly emit: (frame: StrainFrame) => void,
  ) {
    this.cadence = options.cadence;
  }

  add(block: Block): void {
    const { timesMs } = block;
    if (Number.isNaN(this.firstStampMs)) this.firstStampMs = timesMs[0] ?? Number.NaN;
    for (let from = 0; from < timesMs.length; ) {
      const to = from + this.chooseCadence(timesMs.subarray(from));
      this.addAtCadence(block, from, to, this.cadence ?? LONE_ROW_CADENCE);
      from = to;
    }
  }

  /** Sets the cadence for the first of these rows, and returns how many it holds for. */
  private chooseCadence(timesMs: Float64Array): number {
    const known = this.cadence;
    if (known && (this.options.cadence || timesMs.length < ROWS_THAT_SHOW_A_CADENCE)) return timesMs.length;
    const knownRows = known ? rowsAtCadence(timesMs, known) : 0;
    if (knownRows > 0) return knownRows;

    const rough = findCadence(timesMs.subarray(0, ROWS_THAT_SHOW_A_CADENCE));
    const roughRows = rough && !rough.coarse ? rowsAtCadence(timesMs, rough) : timesMs.length;
    const rows = Math.min(timesMs.length, Math.max(ROWS_THAT_SHOW_A_CADENCE, roughRows));
    this.cadence = findCadence(timesMs.subarray(0, rows)) ?? known;
    if (!this.cadence && rows > 1)
      throw new InputError('every row has the same time. Pass the sample rate with --rate.');
    const rateHz = 1000 / (this.cadence ?? LONE_ROW_CADENCE).periodMs;
    if (rateHz > LIMITS.sampleRateHz * 1.001 || rateHz < LIMITS.minSampleRateHz) {
      throw new InputError(
        `the time column gives ${rateHz.toPrecision(3)} Hz, outside ${LIMITS.minSampleRateHz} to ` +
          `${LIMITS.sampleRateHz} Hz. Put its unit in its heading, as in "time (ms)", or pass --rate.`,
      );
    }
    return rows;
  }

  private addAtCadence(block: Block, from: number, to: number, cadence: Cadence): void {
    const { timesMs } = block;
    this.summary.stampToleranceMs = cadence.toleranceMs;
    const stampsAreDistinct = cadence.toleranceMs < cadence.periodMs;
    let runStart = from;
    for (let i = from + 1; i <= to; i++) {
      const stepMs = i < to ? timesMs[i] - timesMs[i - 1] : Number.NaN;
      const repeated = stepMs === 0 && stampsAreDistinct && this.repeatsRowAbove(block, i);
      if (!repeated && follows(stepMs, cadence)) continue;
      if (i > runStart) this.addRun(block, runStart, i, cadence);
      if (repeated) countSkip(this.summary, 'rows written twice', this.show(timesMs[i]));
      runStart = repeated ? i + 1 : i;
    }
  }

  private repeatsRowAbove({ values, stride }: Block, row: number): boolean {
    return this.options.channels.every((_, c) => Object.is(values[c * stride + row], values[c * stride + row - 1]));
  }

  private show(stampMs: number): string {
    return this.summary.absoluteTime ? showInstant(stampMs) : `${stampMs / 1000} s`;
  }

  private addRun(block: Block, from: number, to: number, cadence: Cadence): void {
    const { channels } = this.options;
    const rows = to - from;
    const startMs = this.startOf(block.timesMs.subarray(from, to), cadence);
    this.lastStampMs = block.timesMs[to - 1];

    // The logger's own rate is kept until its clock has drifted from the stamps; then one frame takes up the slack.
    const spanMs = this.lastStampMs + this.shiftMs + cadence.periodMs - startMs;
    const drifted = Math.abs(spanMs - rows * cadence.periodMs) > cadence.toleranceMs;
    const periodMs = drifted ? Math.max(spanMs / rows, cadence.periodMs * SHORTEST_PERIOD_SHARE) : cadence.periodMs;
    const sampleRateHz = Math.min(Number((1000 / periodMs).toPrecision(14)), LIMITS.sampleRateHz);
    this.endMs = startMs + (rows * 1000) / sampleRateHz;

    const values = takeValues(rows * channels.length);
    for (let c = 0; c < channels.length; c++) {
      values.set(block.values.subarray(c * block.stride + from, c * block.stride + to), c * rows);
    }
    this.emit({ startMs, sampleRateHz, channels, values });
  }

  private startOf(timesMs: Float64Array, cadence: Cadence): number {
    const stepMs = timesMs[0] - this.lastStampMs;
    if (follows(stepMs, cadence)) return this.endMs;
    // With coarse stamps, the rows before the first change of stamp are the last of their tick.
    const change = cadence.coarse ? timesMs.findIndex((time) => time > timesMs[0]) : -1;
    const stampMs = change > 0 ? Math.max(timesMs[0], timesMs[change] - change * cadence.periodMs) : timesMs[0];
    if (Number.isNaN(stepMs)) return stampMs;

    const expectedMs = this.lastStampMs + cadence.periodMs;
    if (this.summary.zoneUnknown) refuseClockChange(expectedMs, timesMs[0], cadence.toleranceMs);
    if (stepMs > 0) {
      this.summary.gaps++;
      return Math.max(stampMs + this.shiftMs, this.endMs);
    }
    if (!this.summary.absoluteTime && stampMs <= this.firstStampMs + cadence.periodMs + cadence.toleranceMs) {
      this.shiftMs = this.endMs + RECORD_GAP_MS - stampMs;
      this.summary.gaps++;
    } else if (stepMs > -ERA_GAP_MS) {
      countSkip(
        this.summary,
        'steps back in time, after which a time already read is not counted again',
        this.show(stampMs),
      );
    }
    return stampMs + this.shiftMs;
  }
}

function follows(stepMs: number, { periodMs, toleranceMs, coarse }: Cadence): boolean {
  const shortestMs = coarse ? 0 : Math.min(0, periodMs - toleranceMs);
  return stepMs >= shortestMs && stepMs <= periodMs + toleranceMs;
}
