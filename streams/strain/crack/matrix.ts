/** Square matrices are Float64Arrays, row after row. */

export function dot(a: Float64Array, aStart: number, b: Float64Array, bStart: number, length: number): number {
  let even = 0;
  let odd = 0;
  let i = 0;
  for (; i + 1 < length; i += 2) {
    even += a[aStart + i] * b[bStart + i];
    odd += a[aStart + i + 1] * b[bStart + i + 1];
  }
  return even + odd + (i < length ? a[aStart + i] * b[bStart + i] : 0);
}

/** Adds `factor` times each of some matrices to `sum`. */
export function addTo(sum: Float64Array, matrices: Float64Array[], factor: number): Float64Array {
  for (const matrix of matrices) for (let i = 0; i < sum.length; i++) sum[i] += factor * matrix[i];
  return sum;
}

/** The dot products of one row of `a` with the first `count` rows of `b`, three at a time. */
export function dotRows(
  a: Float64Array,
  row: number,
  b: Float64Array,
  count: number,
  length: number,
  into: Float64Array,
  at: number,
): void {
  const twice = 2 * length;
  let next = 0;
  for (; next + 2 < count; next += 3) {
    let first = 0;
    let second = 0;
    let third = 0;
    for (let i = row * length, j = next * length, end = i + length; i < end; i++, j++) {
      const value = a[i];
      first += value * b[j];
      second += value * b[(j + length) | 0];
      third += value * b[(j + twice) | 0];
    }
    putThree(into, at + next, first, second, third);
  }
  for (; next < count; next++) into[at + next] = dot(a, row * length, b, next * length, length);
}

/**
 * The dot products of each of `size` rows of `a` with each of `b`. Of an array with itself only the lower triangle is
 * filled.
 */
export function dotAllRows(a: Float64Array, b: Float64Array, size: number, into: Float64Array): Float64Array {
  const length = (a.length / size) | 0;
  if (size < 3) {
    for (let row = 0; row < size; row++) dotRows(a, row, b, size, length, into, row * size);
    return into;
  }
  for (let row = 0; row < size; row += 3) {
    for (let column = 0; column < (a === b ? row + 1 : size); column += 3) {
      // The last tile overlaps the one before it.
      dotTile(a, Math.min(row, size - 3), b, Math.min(column, size - 3), length, size, into);
    }
  }
  return into;
}

/** Three rows by three, which takes a third of the reads. */
function dotTile(
  a: Float64Array,
  row: number,
  b: Float64Array,
  column: number,
  length: number,
  size: number,
  into: Float64Array,
): void {
  let p0 = 0;
  let p1 = 0;
  let p2 = 0;
  let q0 = 0;
  let q1 = 0;
  let q2 = 0;
  let r0 = 0;
  let r1 = 0;
  let r2 = 0;
  const twice = 2 * length;
  for (let i = row * length, j = column * length, end = i + length; i < end; i++, j++) {
    const p = a[i];
    const q = a[(i + length) | 0];
    const r = a[(i + twice) | 0];
    let other = b[j];
    p0 += p * other;
    q0 += q * other;
    r0 += r * other;
    other = b[(j + length) | 0];
    p1 += p * other;
    q1 += q * other;
    r1 += r * other;
    other = b[(j + twice) | 0];
    p2 += p * other;
    q2 += q * other;
    r2 += r * other;
  }
  putThree(into, row * size + column, p0, p1, p2);
  putThree(into, (row + 1) * size + column, q0, q1, q2);
  putThree(into, (row + 2) * size + column, r0, r1, r2);
}

function putThree(into: Float64Array, at: number, first: number, second: number, third: number): void {
  into[at] = first;
  into[at + 1] = second;
  into[at + 2] = third;
}

/** The product of any matrix and another, symmetric one. */
export function multiply(left: Float64Array, symmetric: Float64Array, size: number): Float64Array {
  return dotAllRows(left, symmetric, size, new Float64Array(size * size));
}

/** Replaces row `target` with `(target - factor * source) * scale`. */
export function subtractRow(
  matrix: Float64Array,
  size: number,
  target: number,
  source: number,
  factor: number,
  scale = 1,
): void {
  for (let i = 0; i < size; i++) {
    matrix[target * size + i] = (matrix[target * size + i] - factor * matrix[source * size + i]) * scale;
  }
}

/** Inverts a positive definite matrix in place, by Gauss-Jordan elimination, which then needs no pivoting. */
export function invert(matrix: Float64Array, size: number): void {
  for (let pivot = 0; pivot < size; pivot++) {
    const diagonal = matrix[pivot * size + pivot];
    matrix[pivot * size + pivot] = 1;
    subtractRow(matrix, size, pivot, pivot, 0, 1 / diagonal);
    for (let row = 0; row < size; row++) {
      if (row === pivot) continue;
      const factor = matrix[row * size + pivot];
      matrix[row * size + pivot] = 0;
      subtractRow(matrix, size, row, pivot, factor);
    }
  }
}

/** Solves a positive definite system in place: its lower triangle becomes its Cholesky factor, and its targets the solution. */
export function solve(lower: Float64Array, solution: Float64Array, size: number): void {
  for (let a = 0; a < size; a++) {
    for (let b = 0; b <= a; b++) {
      const rest = lower[a * size + b] - dot(lower, a * size, lower, b * size, b);
      lower[a * size + b] = a === b ? Math.sqrt(rest) : rest / lower[b * size + b];
    }
    solution[a] = (solution[a] - dot(lower, a * size, solution, 0, a)) / lower[a * size + a];
  }
  for (let a = size - 1; a >= 0; a--) {
    solution[a] /= lower[a * size + a];
    for (let b = 0; b < a; b++) solution[b] -= lower[a * size + b] * solution[a];
  }
}

export function isAscending(numbers: readonly number[]): boolean {
  return numbers.every((number, at) => at === 0 || number > numbers[at - 1]);
}

export function sumOf<Item>(items: readonly Item[], value: (item: Item) => number): number {
  let sum = 0;
  for (const item of items) sum += value(item);
  return sum;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
