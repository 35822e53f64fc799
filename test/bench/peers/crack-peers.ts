import type { ScreenedWindow } from '../../../streams/model/screened.js';
import { createNormaliseState, type NormalisedWindow, normaliseWindow } from '../../../streams/operators/normalise.js';
import { dot, invert, multiply, sumOf } from '../../../streams/strain/crack/matrix.js';
import { loadWeights } from '../../../streams/strain/paper/cycles.js';
import { type Columns, CRACK_ACCURACY, comparePairs } from '../../../streams/strain/paper/pairs.js';

// Three well-known detectors, given what ours gets: screened gauges, the same band-pass, a limit from held-out parts of
// the baseline, and persistence.

export interface CrackPeer {
  learn(window: ScreenedWindow): void;
  /** The gauge named while in alarm. The first call closes the baseline. */
  judge(window: ScreenedWindow): string | undefined;
  /** Forgets all that it has judged, so that one case leaves nothing to the next. */
  restart(): void;
}

/** One block of readings against a baseline: its statistics, the gauge to blame, and how heavily it was loaded. */
interface Score {
  statistics: number[];
  gauge: number;
  load: number;
}

interface Method {
  fit(baseline: Columns): (block: Columns) => Score;
  /** The test for a score that is out of limits, from those of held-out baseline blocks. */
  calibrate(heldOut: Score[]): (score: Score) => boolean;
}

const BASELINE_BLOCKS = 20;
const FOLDS = 5;
const BLOCKS_TO_ALARM = 2;
const LIMIT_MARGIN = 1.2;
const PAPER_POINTS = 200;
/** A principal component is kept if it stands this far above the smallest ones, which are noise. */
const COMPONENT_OVER_NOISE = 10;
const POWER_ITERATIONS = 300;

function columnsOf(windows: NormalisedWindow[], channels: string[]): Columns {
  const whole = windows.filter((window) => channels.every((channel) => window.channels.includes(channel)));
  return channels.map((channel) => {
    const column = new Float64Array(whole.reduce((sum, { rows }) => sum + rows, 0));
    let filled = 0;
    for (const { channels: present, values, rows } of whole) {
      const start = present.indexOf(channel) * rows;
      column.set(values.subarray(start, start + rows), filled);
      filled += rows;
    }
    return column;
  });
}

/** Band-passed readings have no mean to take out. */
function covariance(columns: Columns): Float64Array {
  const size = columns.length;
  const matrix = new Float64Array(size * size);
  columns.forEach((a, row) => {
    for (let column = 0; column <= row; column++) {
      const mean = dot(a, 0, columns[column], 0, a.length) / a.length;
      matrix[row * size + column] = mean;
      matrix[column * size + row] = mean;
    }
  });
  return matrix;
}

const diagonal = (matrix: Float64Array, size: number) => Array.from({ length: size }, (_, i) => matrix[i * size + i]);
const trace = (matrix: Float64Array, size: number) => diagonal(matrix, size).reduce((sum, value) => sum + value, 0);

const mean = (values: number[]) => sumOf(values, (value) => value) / values.length;

/** A statistic's limit as a line in the load: noise gives the intercept, and the model's error the slope. */
function limitLine(heldOut: Score[], index: number) {
  const loads = heldOut.map(({ load }) => load);
  const values = heldOut.map(({ statistics }) => statistics[index]);
  const [meanLoad, meanValue] = [mean(loads), mean(values)];
  const fitted =
    mean(loads.map((load, i) => (load - meanLoad) * values[i])) / mean(loads.map((l) => (l - meanLoad) ** 2));
  const slope = Math.min(Math.max(0, fitted), (0.9 * meanValue) / meanLoad);
  const expected = (load: number) => meanValue + slope * (load - meanLoad);
  const scale = LIMIT_MARGIN * Math.max(...values.map((value, i) => value / expected(loads[i])));
  return (load: number) => scale * expected(load);
}

/** Watches each gauge's reconstruction-based contribution to x'Mx, which is far more sensitive than their total. */
function quadraticMethod(metricOf: (covariance: Float64Array, size: number) => Float64Array): Method {
  return {
    fit: (baseline) => {
      const size = baseline.length;
      const metric = metricOf(covariance(baseline), size);
      return (block) => {
        const now = covariance(block);
        const weighted = multiply(metric, now, size);
        const statistics = diagonal(metric, size).map(
          (own, i) => dot(weighted, i * size, metric, i * size, size) / own,
        );
        return { statistics, gauge: statistics.indexOf(Math.max(...statistics)), load: trace(now, size) };
      };
    },
    calibrate: (heldOut) => {
      const limits = heldOut[0].statistics.map((_, index) => limitLine(heldOut, index));
      return ({ statistics, load }) => statistics.some((value, index) => value > limits[index](load));
    },
  };
}

function precision(matrix: Float64Array, size: number): Float64Array {
  const inverse = matrix.slice();
  invert(inverse, size);
  return inverse;
}

function largestComponent(matrix: Float64Array, size: number) {
  let direction = Float64Array.from({ length: size }, (_, i) => Math.cos(i * i));
  let variance = 0;
  for (let iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
    const next = direction.map((_, row) => dot(matrix, row * size, direction, 0, size));
    variance = Math.hypot(...next);
    direction = next.map((value) => value / variance);
  }
  return { direction, variance };
}

/** The projection that leaves what the principal components do not explain. At most half of them are kept. */
function residualProjection(matrix: Float64Array, size: number): Float64Array {
  const noise = size / trace(precision(matrix, size), size);
  const rest = matrix.slice();
  const projection = matrix.map((_, cell) => Number(cell % (size + 1) === 0));
  for (let kept = 0; kept < size / 2; kept++) {
    const { direction, variance } = largestComponent(rest, size);
    if (kept > 0 && variance < COMPONENT_OVER_NOISE * noise) break;
    for (let cell = 0; cell < rest.length; cell++) {
      const part = direction[Math.floor(cell / size)] * direction[cell % size];
      rest[cell] -= variance * part;
      projection[cell] -= part;
    }
  }
  return projection;
}

/** The paper's half-cycle variant, since whole band-passed cycles cross at their centres and no line parts them. */
const paperMethod: Method = {
  calibrate: (heldOut) => {
    const limit = Math.max(CRACK_ACCURACY, ...heldOut.flatMap(({ statistics }) => statistics));
    return ({ statistics }) => statistics[0] > limit;
  },
  fit: (baseline) => {
    const weights = loadWeights(baseline);
    const upperHalf = (columns: Columns) => {
      const load = columns[0].map((_, row) => columns.reduce((sum, column, i) => sum + weights[i] * column[row], 0));
      const rows = [...load.keys()].sort((a, b) => load[b] - load[a]);
      const picked = Array.from(
        { length: PAPER_POINTS },
        (_, i) => rows[Math.floor((i * rows.length) / 2 / PAPER_POINTS)],
      );
      return columns.map((column) => Float64Array.from(picked, (row) => column[row]));
    };
    const before = upperHalf(baseline);
    return (block) => {
      const { pairs, channel } = comparePairs([...weights.keys()].map(String), before, upperHalf(block));
      const best = pairs.reduce((highest, { accuracy }) => Math.max(highest, accuracy), 0);
      return { statistics: [best], gauge: Number(channel), load: 1 };
    };
  },
};

function closeBaseline(method: Method, windows: NormalisedWindow[]) {
  const seen = windows.flatMap(({ channels }) => channels);
  const channels = [...new Set(seen)].filter(
    (name) => 2 * seen.filter((other) => other === name).length > windows.length,
  );
  const blockWindows = Math.ceil(windows.length / BASELINE_BLOCKS);
  const blocks = Array.from({ length: Math.floor(windows.length / blockWindows) }, (_, block) =>
    windows.slice(block * blockWindows, (block + 1) * blockWindows),
  );
  const foldOf = (block: number) => Math.floor((block * FOLDS) / blocks.length);
  const heldOut = Array.from({ length: FOLDS }, (_, fold) => {
    const scorer = method.fit(columnsOf(blocks.filter((_, block) => foldOf(block) !== fold).flat(), channels));
    const tested = blocks.filter((_, block) => foldOf(block) === fold).map((block) => columnsOf(block, channels));
    return tested.filter(([column]) => column.length > 0).map((block) => scorer(block));
  });
  const exceeds = method.calibrate(heldOut.flat());
  return { channels, blockWindows, exceeds, scorer: method.fit(columnsOf(windows, channels)) };
}

function createPeer(method: Method): CrackPeer {
  const bandPass = createNormaliseState();
  const pending: NormalisedWindow[] = [];
  let baseline: ReturnType<typeof closeBaseline> | undefined;
  let blocksOver = 0;
  let named: string | undefined;
  return {
    learn: (window) => {
      pending.push(structuredClone(normaliseWindow(bandPass, window)));
    },
    judge: (window) => {
      baseline ??= closeBaseline(method, pending.splice(0));
      if (pending.push(structuredClone(normaliseWindow(bandPass, window))) < baseline.blockWindows) return named;
      const block = columnsOf(pending.splice(0), baseline.channels);
      if (block[0].length === 0) return named;
      const score = baseline.scorer(block);
      blocksOver = baseline.exceeds(score) ? blocksOver + 1 : 0;
      named = blocksOver >= BLOCKS_TO_ALARM ? baseline.channels[score.gauge] : undefined;
      return named;
    },
    restart: () => {
      if (baseline) pending.length = 0;
      blocksOver = 0;
      named = undefined;
    },
  };
}

export const CRACK_PEERS: { name: string; create(): CrackPeer }[] = [
  { name: "Paper's rule", create: () => createPeer(paperMethod) },
  { name: 'PCA residual', create: () => createPeer(quadraticMethod(residualProjection)) },
  { name: 'Mahalanobis', create: () => createPeer(quadraticMethod(precision)) },
];
