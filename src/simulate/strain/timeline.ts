import type { Random } from '../random.js';
import { checkCrack, type Damage, influenceLines } from './damage.js';
import type { DamageEvent, Scheduled, SimulatedEvent } from './events.js';
import { defaultFaultSize, type FaultInjection } from './faults.js';
import { findGauge, findMember, type Layout } from './layout.js';
import { noiseKey } from './noise.js';
import type { Structure } from './structure.js';

/** What is wrong with the structure and its gauges at one sample. */
export interface Condition {
  influence: Float64Array[];
  faults: { gauge: number; injection: FaultInjection }[];
  inGap: boolean;
  /** The first sample at which any of this differs. */
  until: number;
}

export interface Timeline {
  add(event: Scheduled<SimulatedEvent>): void;
  conditionAt(sample: number): Condition;
}

/** In force from sample `from` until sample `to`. */
interface Spell {
  from: number;
  to: number;
}

/** The truss is solved again for each step of a growing crack. */
const GROWTH_STEPS = 100;

export function createTimeline(structure: Structure, layout: Layout, sampleRateHz: number, random: Random): Timeline {
  const damages: (Spell & Damage)[] = [];
  const faults: (Spell & Condition['faults'][number])[] = [];
  const gaps: Spell[] = [];
  let solved = { damages: '', influence: [] as Float64Array[] };
  let latest: Condition | undefined;

  const spell = (atS: number, durationS = Number.POSITIVE_INFINITY): Spell => ({
    from: Math.round(atS * sampleRateHz),
    to: Math.round((atS + durationS) * sampleRateHz),
  });

  const addDamage = (event: Scheduled<DamageEvent>): void => {
    if (event.type === 'sever') {
      const member = findMember(structure.truss, layout, event.member);
      damages.push({ ...spell(event.atS), member, change: -1, structural: true });
      return;
    }
    const member = layout.members[findGauge(layout, event.gauge)];
    const structural = event.type === 'crack';
    if (structural) checkCrack(structure, member, event.change);
    const stepS = structural ? (event.growS ?? 0) / GROWTH_STEPS : 0;
    for (let step = 1; step < GROWTH_STEPS && stepS > 0; step++) {
      const [from, to] = [step, step + 1].map((steps) => spell(event.atS + steps * stepS).from);
      damages.push({ from, to, member, change: (event.change * step) / GROWTH_STEPS, structural });
    }
    damages.push({ ...spell(event.atS + GROWTH_STEPS * stepS), member, change: event.change, structural });
  };

  const workOutCondition = (sample: number): Condition => {
    const inForce = ({ from, to }: Spell): boolean => from <= sample && sample < to;
    const present = damages.filter(inForce);
    const key = JSON.stringify(present);
    if (key !== solved.damages)
      solved = { damages: key, influence: influenceLines(structure, layout.members, present) };
    const edges = [...damages, ...faults, ...gaps].flatMap(({ from, to }) => [from, to]);
    return {
      influence: solved.influence,
      faults: faults.filter(inForce),
      inGap: gaps.some(inForce),
      until: Math.min(...edges.filter((edge) => edge > sample)),
    };
  };

  return {
    add: (event) => {
      latest = undefined;
      if (event.type === 'gap') gaps.push(spell(event.atS, event.durationS));
      else if (event.type === 'fault') {
        const { fault, atS } = event;
        const gauge = findGauge(layout, event.gauge);
        const sizeMicrostrain =
          event.sizeMicrostrain ?? defaultFaultSize(fault, layout.gauges[gauge].responseMicrostrain);
        const injection = { fault, atS, sizeMicrostrain, key: noiseKey(random) };
        faults.push({ ...spell(atS, event.durationS), gauge, injection });
      } else addDamage(event);
    },
    conditionAt: (sample) => {
      if (!latest || sample >= latest.until) latest = workOutCondition(sample);
      return latest;
    },
  };
}
