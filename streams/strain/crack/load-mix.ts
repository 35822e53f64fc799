import { sumOf } from './matrix.js';

/**
 * How differently some data spreads its load over the gauges than the baseline does: the root mean square of the
 * logarithm of each gauge's share over its usual share. Weak gauges count for less, since theirs is mostly noise.
 */
export function mixDistance(products: Float64Array, usualSquares: number[], places: number[]): number {
  const squaresAt = (place: number): number => products[place * usualSquares.length + place];
  const scale = sumOf(places, squaresAt) / sumOf(places, (place) => usualSquares[place]);
  const weightAt = (place: number): number => Math.sqrt(usualSquares[place]);
  const term = (place: number): number => {
    const ratio = squaresAt(place) / usualSquares[place] / scale;
    return ratio > 0 ? weightAt(place) * Math.log(ratio) ** 2 : 0;
  };
  return Math.sqrt(sumOf(places, term) / sumOf(places, weightAt));
}
