/** A seeded source of random numbers: the same seed gives the same sequence. */
export interface Random {
  /** Uniform in [min, max); [0, 1) by default. */
  uniform(min?: number, max?: number): number;
  /** A whole number from `min` to `max`, both included. */
  integer(min: number, max: number): number;
  normal(mean?: number, standardDeviation?: number): number;
  exponential(mean: number): number;
  chance(probability: number): boolean;
  pick<T>(items: readonly T[]): T;
  shuffled<T>(items: readonly T[]): T[];
  /** An independent source that depends on the seed and the label, not on earlier draws. */
  fork(label: string | number): Random;
}

const UINT32_RANGE = 2 ** 32;
const GOLDEN_GAMMA = 0x9e3779b9;

/** Scrambles 32 bits so that neighbouring inputs give unrelated outputs (Wellons' lowbias32). */
export function mix32(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return bits ^ (bits >>> 16);
}

function hashText(text: string): number {
  let hash = GOLDEN_GAMMA;
  for (let index = 0; index < text.length; index++) hash = mix32(hash + text.charCodeAt(index));
  return hash;
}

export function createRandom(seed: number | string): Random {
  const key = hashText(String(seed));
  let counter = 0;
  const uniform = (min = 0, max = 1): number => {
    counter = (counter + 1) | 0;
    return min + ((max - min) * (mix32(mix32(counter) ^ key) >>> 0)) / UINT32_RANGE;
  };
  const integer = (min: number, max: number): number => Math.floor(uniform(min, max + 1));
  const exponential = (mean: number): number => -mean * Math.log(1 - uniform());
  return {
    uniform,
    integer,
    exponential,
    normal: (mean = 0, standardDeviation = 1): number =>
      mean + standardDeviation * Math.sqrt(exponential(2)) * Math.cos(uniform(0, 2 * Math.PI)),
    chance: (probability: number): boolean => uniform() < probability,
    pick: <T>(items: readonly T[]): T => items[integer(0, items.length - 1)] as T,
    shuffled: <T>(items: readonly T[]): T[] =>
      items
        .map((item) => ({ item, rank: uniform() }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
    fork: (label: string | number): Random => createRandom(`${seed}/${label}`),
  };
}
