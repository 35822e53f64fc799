/** The value that sorting would put at `rank`, by Hoare's selection: a sort costs more than the screening itself. */
export function valueAtRank(values: number[], rank: number): number {
  let low = 0;
  let high = values.length - 1;
  while (low < high) {
    const pivot = values[rank];
    let left = low;
    let right = high;
    while (left <= right) {
      while (values[left] < pivot) left++;
      while (values[right] > pivot) right--;
      if (left > right) break;
      const swapped = values[left];
      values[left++] = values[right];
      values[right--] = swapped;
    }
    if (right < rank) low = left;
    if (rank < left) high = right;
  }
  return values[rank] ?? 0;
}

/** The lower of the middle values, or 0 of none. It reorders them. */
export function lowerMedian(values: number[]): number {
  return valueAtRank(values, (values.length - 1) >> 1);
}

/** The higher of the middle values, or 0 of none. It reorders them. */
export function upperMedian(values: number[]): number {
  return valueAtRank(values, values.length >> 1);
}
