// Structures that the product's simulator lacks, so that the detector is not tried on that alone.
import { createRandom, type Random } from '../../src/simulate/random.js';
import type { Source } from './cracks.js';

/** One vehicle or lift. The next may come from `nextFromS` on. */
interface Loading {
  durationS: number;
  nextFromS: number;
  strains(sinceS: number): number[];
}

interface Vehicle {
  outbound: boolean;
  /** In m/s. */
  speed: number;
  /** Where it runs, as a share of the deck's width. */
  line: number;
  weight: number;
  axlesM: number[];
  /** True if other traffic waits for it. */
  alone: boolean;
}

interface Structure {
  gauges: number;
  sampleRateHz: number;
  meanWaitS: number;
  load(timeS: number): Loading;
  /** Strains that are there whatever the load. */
  ambient?(timeS: number): number[];
}

/** A source of frames with gauges G1, G2..., whose `gains` may be changed as it runs. */
function sourceOf(random: Random, { gauges, sampleRateHz, meanWaitS, load, ambient }: Structure) {
  const channels = Array.from({ length: gauges }, (_, k) => `G${k + 1}`);
  const gains = channels.map(() => 1);
  const noise = random.fork('noise');
  let active: (Loading & { fromS: number })[] = [];
  let nextS = 0;
  let sample = 0;
  const next: Source['next'] = (seconds) => {
    const startMs = (1000 * sample) / sampleRateHz;
    const samples = seconds * sampleRateHz;
    const values = new Float64Array(gauges * samples).map(() => noise.normal(0, 0.5));
    for (let i = 0; i < samples; i++) {
      const timeS = sample++ / sampleRateHz;
      while (nextS <= timeS) {
        const loading = { ...load(nextS), fromS: nextS };
        active = [...active.filter(({ fromS, durationS }) => timeS < fromS + durationS), loading];
        nextS += loading.nextFromS + random.exponential(meanWaitS);
      }
      const add = (strain: number, k: number) => {
        values[k * samples + i] += gains[k] * strain;
      };
      for (const { fromS, durationS, strains } of active) {
        if (timeS <= fromS + durationS) strains(timeS - fromS).forEach(add);
      }
      ambient?.(timeS).forEach(add);
    }
    return { startMs, sampleRateHz, channels, values };
  };
  return { channels, gains, next };
}

/** The moment at `section` of two continuous spans under a unit load at `place`, both counted in spans. */
function momentAt(section: number, place: number): number {
  if (section > 1) return momentAt(2 - section, 2 - place);
  if (place < 0 || place > 2) return 0;
  const fromEnd = Math.min(place, 2 - place);
  const simple = Math.max(0, Math.min(place * (1 - section), section * (1 - place)));
  return simple - (section * fromEnd * (1 - fromEnd ** 2)) / 4;
}

const eased = (share: number) => (1 - Math.cos(Math.PI * Math.min(1, Math.max(0, share)))) / 2;

const isUpset = (timeS: number) => timeS > 7200 && timeS < 12_600;

/** Gives a heavy vehicle that crawls along the middle or the edge of the deck, if one is due. Some come in convoy. */
function transports(random: Random) {
  let dueS = 3600;
  let line = 0.5;
  return (timeS: number): Vehicle | undefined => {
    if (timeS < dueS) return undefined;
    const vehicle = {
      outbound: random.chance(0.5),
      speed: 0.3 * 10 ** random.uniform(0, 1),
      line,
      weight: random.uniform(300, 1400),
      axlesM: [0, 3, 6, 9, 12],
      alone: true,
    };
    if (random.chance(0.6)) [dueS, line] = [timeS + random.uniform(600, 1800), random.integer(0, 2) / 2];
    return vehicle;
  };
}

/** Gives the raising and lowering of a bascule leaf, if one is due. Traffic waits for it. */
function openings(random: Random, gauges: number) {
  const shapes = Array.from({ length: gauges }, () => ({
    flat: random.uniform(-150, 150),
    raised: random.uniform(-40, 40),
  }));
  let dueS = random.uniform(900, 3000);
  return (timeS: number): Loading | undefined => {
    if (timeS < dueS) return undefined;
    dueS = timeS + random.uniform(1800, 4000);
    const durationS = random.uniform(180, 300);
    const strains = (sinceS: number) => {
      const [lifted, turned] = [5, 60].map((overS) => eased(sinceS / overS) * eased((durationS - sinceS) / overS));
      return shapes.map(({ flat, raised }) => flat * lifted * Math.cos(1.3 * turned) + raised * Math.sin(1.3 * turned));
    };
    return { durationS, nextFromS: durationS, strains };
  };
}

/**
 * Three to five girders gauged at two to four sections. Vehicles wander across their lanes, by 4% of the width. After
 * two hours there may be 90 minutes of a crawling queue, or of wind that shakes it in a shape of its own. A movable
 * bridge has an `opening` about once an hour. Abnormal `transports` come about every 20 minutes from the second hour.
 */
export function girderBridge(seed: number, upset?: 'queue' | 'wind' | 'opening' | 'transports') {
  const random = createRandom(seed);
  const girders = random.integer(3, 5);
  const sections = [0.42, 1.58, 0.95, 0.7].slice(0, random.integer(2, 4));
  const [spanM, spread] = [random.uniform(18, 40), random.uniform(0.22, 0.4)];
  const ordinary = (timeS: number): Vehicle => {
    const outbound = random.chance(0.6);
    const speed = random.uniform(14, 26) * (upset === 'queue' && isUpset(timeS) ? 0.08 : 1);
    const line = random.normal(outbound ? 0.28 : 0.72, 0.04);
    const truck = random.chance(0.5);
    const weight = truck ? random.uniform(100, 350) : random.uniform(10, 25);
    const axlesM = truck ? [0, random.uniform(3, 5), random.uniform(6, 12)] : [0, 2.7];
    return { outbound, speed, line, weight, axlesM, alone: false };
  };
  const crossing = ({ outbound, speed, line, weight, axlesM, alone }: Vehicle): Loading => {
    const shares = Array.from({ length: girders }, (_, g) =>
      Math.exp(-(((g / (girders - 1) - line) / spread) ** 2) / 2),
    );
    const strains = (sinceS: number) => {
      const places = axlesM.map((axleM) => (speed * sinceS - axleM) / spanM).map((x) => (outbound ? x : 2 - x));
      return sections.flatMap((section) => {
        const moment = places.reduce((sum, place) => sum + momentAt(section, place), 0) / places.length;
        return shares.map((share) => weight * share * moment);
      });
    };
    const durationS = (2 * spanM + 12) / speed;
    return { durationS, nextFromS: alone ? durationS : 0, strains };
  };
  const gauges = girders * sections.length;
  const opening = upset === 'opening' ? openings(random.fork('opening'), gauges) : undefined;
  const transport = upset === 'transports' ? transports(random.fork('transports')) : undefined;
  const load = (timeS: number) => opening?.(timeS) ?? crossing(transport?.(timeS) ?? ordinary(timeS));
  const wind = random.fork('wind');
  const [mode, modeHz] = [Array.from({ length: gauges }, () => wind.normal(0, 4)), wind.uniform(0.8, 4)];
  const ambient = (timeS: number) =>
    upset === 'wind' && isUpset(timeS)
      ? mode.map((size) => size * Math.sin(timeS / 900) ** 2 * Math.sin(2 * Math.PI * modeHz * timeS))
      : [];
  return sourceOf(random, { gauges, sampleRateHz: 10, meanWaitS: random.uniform(12, 50), load, ambient });
}

/** A slewing crane with a gauge on each corner of its mast, and four to eight on the jib, which many lifts stop short of. */
export function towerCrane(seed: number) {
  const random = createRandom(seed);
  const jib = Array.from({ length: random.integer(4, 8) }, () => random.uniform(0, 0.65));
  const load = (): Loading => {
    const durationS = random.uniform(50, 130);
    const [from, to] = [random.uniform(0.2, 1), random.uniform(0.2, 1)];
    const [bearing, slew] = [random.uniform(0, 2 * Math.PI), random.uniform(-2.5, 2.5)];
    const weight = random.uniform(100, 500) * Math.min(1, 0.5 / Math.max(from, to));
    const strains = (sinceS: number) => {
      const hanging = weight * eased(sinceS / 5) * eased((durationS - sinceS) / 5);
      const moved = eased((sinceS - 10) / (durationS - 20));
      const radius = from + (to - from) * moved;
      const mast = [0, 1, 2, 3].map(
        (corner) => radius * Math.cos(bearing + slew * moved + (corner * Math.PI) / 2) - 0.04,
      );
      return [...mast, ...jib.map((place) => Math.max(0, radius - place))].map((unit) => hanging * unit);
    };
    return { durationS, nextFromS: durationS, strains };
  };
  return sourceOf(random, { gauges: 4 + jib.length, sampleRateHz: 5, meanWaitS: 50, load });
}

/** A fatigue rig of eight gauges that lag a little behind each other. Its frequency is never quite the logger's. */
export function fastRig(seed: number, cycleHz: number, sampleRateHz = 100) {
  const random = createRandom(seed);
  const gauges = Array.from({ length: 8 }, () => ({ size: random.uniform(40, 200), lag: random.normal(0, 0.01) }));
  const strains = (sinceS: number) =>
    gauges.map(({ size, lag }) => size * (1.2 + Math.sin(2 * Math.PI * (cycleHz + 0.0005) * sinceS - lag)));
  const load = (): Loading => ({ durationS: Infinity, nextFromS: Infinity, strains });
  return sourceOf(random, { gauges: gauges.length, sampleRateHz, meanWaitS: 0, load });
}
