import type { GaugeFault } from '../../../streams/model/screened.js';

interface Timed {
  /** Seconds from the start of the simulation; now, if left out. */
  atS?: number;
}

/** A loss of stiffness in a gauged member, sized so that the gauge's response changes by `change`. */
export interface CrackEvent extends Timed {
  type: 'crack';
  /** A gauge, or the member that it is on. */
  gauge: string;
  /** -0.1 is 10% less response. */
  change: number;
  /** How long the crack takes to reach its size; it is sudden if left out. */
  growS?: number;
}

/** A member, gauged or not, stops carrying load. */
export interface SeverEvent extends Timed {
  type: 'sever';
  /** A member, or a gauge on it. */
  member: string;
}

/** One gauge's response changes while the structure does not, as when it debonds. */
export interface GainEvent extends Timed {
  type: 'gain';
  gauge: string;
  change: number;
}

export interface FaultEvent extends Timed {
  type: 'fault';
  gauge: string;
  fault: GaugeFault;
  durationS?: number;
  /** The size of spikes, noise or jumps, or the range left to a saturated gauge. By default it suits the gauge. */
  sizeMicrostrain?: number;
}

/** Every channel is missing. */
export interface GapEvent extends Timed {
  type: 'gap';
  durationS: number;
}

export type DamageEvent = CrackEvent | SeverEvent | GainEvent;
export type SimulatedEvent = DamageEvent | FaultEvent | GapEvent;
export type Scheduled<Event> = Event & { atS: number };
