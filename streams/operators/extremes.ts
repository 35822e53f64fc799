/**
 * The two rows that lie furthest apart, near enough: the one furthest from the first row, and the one furthest from
 * that. `values` holds `rows` readings for each channel in turn.
 */
export function extremesOf(values: Float64Array, rows: number): number[][] {
  if (rows === 0) return [];
  const one = furthestFrom(values, rows, 0);
  return [one, furthestFrom(values, rows, one)].map((row) => {
    const readings: number[] = [];
    for (let at = row; at < values.length; at += rows) readings.push(values[at]);
    return readings;
  });
}

function furthestFrom(values: Float64Array, rows: number, origin: number): number {
  let furthest = origin;
  let greatest = 0;
  for (let row = 0; row < rows; row++) {
    let squares = 0;
    for (let start = 0; start < values.length; start += rows) {
      const difference = values[start + row] - values[start + origin];
      squares += difference * difference;
    }
    if (squares > greatest) {
      greatest = squares;
      furthest = row;
    }
  }
  return furthest;
}
