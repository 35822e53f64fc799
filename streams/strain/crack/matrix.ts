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

/** The dot products of one row of `a` with the first `count` rows of `b`. Four at a time halves the reads. */
export function dotRows(
  a: Float64Array,
  row: number,
  b: Float64Array,
  count: number,
  length: number,
  into: Float64Array,
  at: number,
): void {
  const start = row * length;
  let next = 0;
  for (; next + 3 < count; next += 4) {
    let first = 0;
    let second = 0;
    let third = 0;
    let fourth = 0;
    for (let i = 0, j = next * length; i < length; i++, j++) {
      const value = a[start + i];
      first += value * b[j];
      second += value * b[j + length];
      third += value * b[j + 2 * length];
      fourth += value * b[j + 3 * length];
    }
    into[at + next] = first;
    into[at + next + 1] = second;
    into[at + next + 2] = third;
    into[at + next + 3] = fourth;
  }
  for (; next < count; next++) into[at + next] = dot(a, start, b, next * length, length);
}

/** The product of any matrix and a symmetric one. */
export function multiply(left: Float64Array, symmetric: Float64Array, size: number): Float64Array {
  const product = new Float64Array(size * size);
  for (let row = 0; row < size; row++) dotRows(left, row, symmetric, size, size, product, row * size);
  return product;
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

/** Solves a positive definite system, given by its lower triangle, which is overwritten by its Cholesky factor. */
export function solve(lower: Float64Array, targets: Float64Array): Float64Array {
  const size = targets.length;
  const solution = targets.slice();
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
  return solution;
}

export function sumOf<Item>(items: readonly Item[], value: (item: Item) => number): number {
  let sum = 0;
  for (const item of items) sum += value(item);
  return sum;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
