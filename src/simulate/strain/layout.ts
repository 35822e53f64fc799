import { InputError } from '../../../streams/model/input-error.js';
import type { StructureSettings } from '../../../streams/model/settings/index.js';
import type { Random } from '../random.js';
import type { Truss } from './box-truss.js';
import { influenceLines } from './damage.js';
import type { Structure } from './structure.js';

export interface SimulatedGauge {
  name: string;
  member: string;
  /** Metres, [right, up]. The far face is drawn above the near one. */
  position: [number, number];
  /** Its response to a heavy but ordinary load in the worst place, when intact. */
  responseMicrostrain: number;
}

export interface Layout {
  gauges: SimulatedGauge[];
  /** The index of the member under each gauge. */
  members: number[];
}

/** Off centre, so that the gauges of crossing diagonals are drawn apart. */
const ALONG_MEMBER = 0.3;
const FACE_SPACING = 1.6;

function positionOn(truss: Truss, member: number, share = ALONG_MEMBER): [number, number] {
  const { from, to } = truss.members[member];
  const [along, up, across] = truss.nodes[from].map(
    (coordinate, axis) => coordinate + share * (truss.nodes[to][axis] - coordinate),
  );
  const heightM = Math.max(...truss.nodes.map((node) => node[1]));
  return [along, across > 0 ? up + FACE_SPACING * heightM : up];
}

/** The members of the two side faces, from end to end, in the gauges' coordinates. */
export function outlineOf(truss: Truss): StructureSettings['outline'] {
  return Array.from({ length: truss.gaugeableCount }, (_, member) => [
    positionOn(truss, member, 0),
    positionOn(truss, member, 1),
  ]);
}

/** Puts gauges on members drawn at random, and numbers them along the near face and then the far one. */
export function layOutGauges(structure: Structure, count: number, random: Random): Layout {
  const { truss } = structure;
  if (!Number.isInteger(count) || count < 1 || count > truss.gaugeableCount) {
    throw new InputError(`This structure cannot take ${count} gauges. Use 1 to ${truss.gaugeableCount}.`);
  }
  const members = random
    .shuffled(Array.from({ length: truss.gaugeableCount }, (_, member) => member))
    .slice(0, count)
    .sort((a, b) => a - b);
  const gauges = influenceLines(structure, members, []).map((influence, index) => ({
    name: `SG${String(index + 1).padStart(2, '0')}`,
    member: truss.members[members[index]].name,
    position: positionOn(truss, members[index]),
    responseMicrostrain: Math.max(...influence.map(Math.abs)) * structure.typicalLoadN,
  }));
  return { gauges, members };
}

/** The index of a gauge, given its name or its member's. */
export function findGauge({ gauges }: Layout, name: string): number {
  const index = gauges.findIndex((gauge) => gauge.name === name || gauge.member === name);
  if (index < 0) throw new InputError(`There is no gauge "${name}". Use SG01 to ${gauges.at(-1)?.name}.`);
  return index;
}

/** The index of a member, given its name or its gauge's. */
export function findMember(truss: Truss, layout: Layout, name: string): number {
  const memberName = layout.gauges.find((gauge) => gauge.name === name)?.member ?? name;
  const index = truss.members.findIndex((member) => member.name === memberName);
  if (index < 0) throw new InputError(`There is no member "${name}". Name one like "${truss.members[0].name}".`);
  return index;
}
