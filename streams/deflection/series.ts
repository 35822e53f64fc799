/** Arithmetic on evenly spaced series. */

/** The median of |x| for a unit normal x. */
const NORMAL_MEDIAN_ABSOLUTE = 0.6745;
/** A robust spread is as good from this many values as from all of a long span's. */
const SPREAD_SAMPLES = 4000;
const OUTLIER_SPREADS = 4;
/** A column that keeps less than this share of its length is a mix of the earlier ones. */
const DEPENDENT = 1e-7;

export function tabulate(length: number, valueAt: (index: number) => number): Float64Array {
  const values = new Float64Array(length);
  for (let i = 0; i < length; i++) values[i] = valueAt(i);
  return values;
}

export function clamp(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value));
}

/** The item with the highest score, and the first of equals. `items` must not be empty. */
export function maxBy<Item>(items: readonly Item[], score: (item: Item) => number): Item {
  return items.reduce((best, item) => (score(item) > score(best) ? item : best));
}

export function dot(a: Float64Array, b: Float64Array, offsetInB = 0): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[offsetInB + i];
  return sum;
}

export function mean(values: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum / values.length;
}

export function median(values: ArrayLike<number>): number {
  const sorted = Float64Array.from(values).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function range(values: Float64Array): number {
  return values.reduce((a, b) => Math.max(a, b)) - values.reduce((a, b) => Math.min(a, b));
}

/** The standard deviation about zero, by the median: a few defects among the values hardly move it. */
export function spread(values: ArrayLike<number>): number {
  const stride = Math.ceil(values.length / SPREAD_SAMPLES);
  const sizes = tabulate(Math.floor(values.length / stride), (i) => Math.abs(values[i * stride]));
  return median(sizes) / NORMAL_MEDIAN_ABSOLUTE;
}

/** The root mean square without outliers. It is steadier than `spread` when there are few values. */
export function trimmedRms(values: number[]): number {
  const limit = OUTLIER_SPREADS * spread(values);
  return Math.sqrt(mean(values.filter((value) => Math.abs(value) <= limit).map((value) => value * value)));
}

/** Linear interpolation at a fractional index, level beyond the ends. */
export function sampleAt(values: ArrayLike<number>, index: number): number {
  const at = clamp(index, 0, values.length - 1);
  const before = Math.floor(at);
  return at === before ? values[at] : values[before] + (at - before) * (values[before + 1] - values[before]);
}

/** The means of consecutive blocks. A last block that is not full is left out. */
export function blockMeans(values: Float64Array, size: number): Float64Array {
  return tabulate(Math.floor(values.length / size), (block) => {
    let sum = 0;
    for (let i = block * size; i < (block + 1) * size; i++) sum += values[i];
    return sum / size;
  });
}

/** 1, x, x² and so on, with x from -1 to 1. */
export function powers(length: number, degree: number): Float64Array[] {
  const columns = [tabulate(length, () => 1)];
  for (let power = 1; power <= degree; power++) {
    columns.push(tabulate(length, (i) => columns[power - 1][i] * ((2 * i + 1) / length - 1)));
  }
  return columns;
}

export function halfSine(length: number): Float64Array {
  return tabulate(length, (i) => Math.sin((Math.PI * (i + 0.5)) / length));
}

/** Takes out of `values`, in place, all that the orthonormal `basis` can describe. */
export function removeBasis(values: Float64Array, basis: Float64Array[]): Float64Array {
  for (const column of basis) {
    const amount = dot(column, values);
    for (let i = 0; i < values.length; i++) values[i] -= amount * column[i];
  }
  return values;
}

export function orthonormal(columns: Float64Array[]): Float64Array[] {
  const basis: Float64Array[] = [];
  for (const column of columns) {
    const rest = removeBasis(column.slice(), basis);
    const norm = Math.sqrt(dot(rest, rest));
    if (norm > DEPENDENT * Math.sqrt(dot(column, column))) basis.push(rest.map((value) => value / norm));
  }
  return basis;
}

/** What is left of `values` after their least-squares polynomial. */
export function detrend(values: Float64Array, degree: number): Float64Array {
  return removeBasis(values.slice(), orthonormal(powers(values.length, degree)));
}

/** What is left of each value after the parabola through the `width` values around it (Savitzky-Golay). */
export function highPass(values: Float64Array, width: number): Float64Array {
  if (values.length <= width) return detrend(values, 2);
  const half = width >> 1;
  const impulse = tabulate(width, (i) => (i === half ? 1 : 0));
  const kernel = detrend(impulse, 2);
  const rest = new Float64Array(values.length);
  rest.set(detrend(values.subarray(0, width), 2));
  rest.set(detrend(values.subarray(-width), 2), values.length - width);
  for (let i = 0; i + width <= values.length; i++) rest[i + half] = dot(kernel, values, i);
  return rest;
}

/** The line through the points (x, y), at `count` whole x from `first`, and level beyond its ends. */
export function interpolate(x: ArrayLike<number>, y: ArrayLike<number>, first: number, count: number): Float64Array {
  let before = 0;
  return tabulate(count, (i) => {
    while (before + 2 < x.length && x[before + 1] <= first + i) before++;
    const share = x.length > 1 ? (first + i - x[before]) / (x[before + 1] - x[before]) : 0;
    return sampleAt(y, before + clamp(share, 0, 1));
  });
}
