import type { Random } from '../random.js';

export type Point3 = [along: number, up: number, across: number];

export interface Member {
  name: string;
  from: number;
  to: number;
  areaM2: number;
}

/** A pin-jointed space truss. Node `n` moves along degrees of freedom `3n` to `3n + 2`. */
export interface Truss {
  nodes: Point3[];
  /** The chords and diagonals of the two side faces come first; only they take gauges. */
  members: Member[];
  gaugeableCount: number;
  fixedFreedoms: number[];
}

export interface BoxTrussShape {
  bays: number;
  lengthM: number;
  heightM: number;
  widthM: number;
  chordAreaM2: number;
  braceAreaM2: number;
  support: 'cantilever' | 'simple';
  memberName(side: number, bay: number, role: FaceRole): string;
}

export const FACE_ROLES = ['top chord', 'bottom chord', 'rising diagonal', 'falling diagonal'] as const;
export type FaceRole = (typeof FACE_ROLES)[number];
export const SIDES = [0, 1] as const;
export const BOTTOM = 0;
export const TOP = 1;
export const UP = 1;
export const ACROSS = 2;

/** Rolled sections and joints differ from the drawing, so that no two members respond exactly alike. */
const AREA_SCATTER = 0.15;

export function nodeAt(section: number, side: number, level: number): number {
  return section * 4 + side * 2 + level;
}

export function freedomOf(node: number, axis: number): number {
  return node * 3 + axis;
}

export function sideMemberName(side: number, bay: number, role: FaceRole): string {
  return `${side === 0 ? 'left' : 'right'} ${role} ${bay + 1}`;
}

function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

function faceMembers(shape: BoxTrussShape, side: number, bay: number): Member[] {
  const member = (role: FaceRole, fromLevel: number, toLevel: number): Member => ({
    name: shape.memberName(side, bay, role),
    from: nodeAt(bay, side, fromLevel),
    to: nodeAt(bay + 1, side, toLevel),
    areaM2: fromLevel === toLevel ? shape.chordAreaM2 : shape.braceAreaM2,
  });
  return [
    member('top chord', TOP, TOP),
    member('bottom chord', BOTTOM, BOTTOM),
    member('rising diagonal', BOTTOM, TOP),
    member('falling diagonal', TOP, BOTTOM),
  ];
}

/** The frame at one section, and the plan bracing from it to the next. */
function bracing(shape: BoxTrussShape, section: number): Member[] {
  const brace = (name: string, from: number, to: number): Member => ({
    name: `${name} ${section + 1}`,
    from,
    to,
    areaM2: shape.braceAreaM2,
  });
  const frame = [
    brace('left post', nodeAt(section, 0, BOTTOM), nodeAt(section, 0, TOP)),
    brace('right post', nodeAt(section, 1, BOTTOM), nodeAt(section, 1, TOP)),
    brace('bottom strut', nodeAt(section, 0, BOTTOM), nodeAt(section, 1, BOTTOM)),
    brace('top strut', nodeAt(section, 0, TOP), nodeAt(section, 1, TOP)),
    brace('sway brace', nodeAt(section, 0, BOTTOM), nodeAt(section, 1, TOP)),
  ];
  if (section === shape.bays) return frame;
  const side = section % 2;
  return [
    ...frame,
    brace('bottom lateral', nodeAt(section, side, BOTTOM), nodeAt(section + 1, 1 - side, BOTTOM)),
    brace('top lateral', nodeAt(section, side, TOP), nodeAt(section + 1, 1 - side, TOP)),
  ];
}

function supports(shape: BoxTrussShape): number[] {
  const held = (section: number, level: number, axes: number[]): number[] =>
    SIDES.flatMap((side) => axes.map((axis) => freedomOf(nodeAt(section, side, level), axis)));
  const farOrUpper = shape.support === 'cantilever' ? held(0, TOP, range(3)) : held(shape.bays, BOTTOM, [UP, ACROSS]);
  return [...held(0, BOTTOM, range(3)), ...farOrUpper];
}

/** A box girder with cross-braced sides. It is statically indeterminate, so a weakened member sheds load to others. */
export function boxTruss(shape: BoxTrussShape, random: Random): Truss {
  const sections = range(shape.bays + 1);
  const nodes = sections.flatMap((section) =>
    SIDES.flatMap((side) =>
      [BOTTOM, TOP].map(
        (level): Point3 => [(section * shape.lengthM) / shape.bays, level * shape.heightM, side * shape.widthM],
      ),
    ),
  );
  const faces = SIDES.flatMap((side) => range(shape.bays).flatMap((bay) => faceMembers(shape, side, bay)));
  const members = [...faces, ...sections.flatMap((section) => bracing(shape, section))].map((member) => ({
    ...member,
    areaM2: member.areaM2 * random.uniform(1 - AREA_SCATTER, 1 + AREA_SCATTER),
  }));
  return { nodes, members, gaugeableCount: faces.length, fixedFreedoms: supports(shape) };
}

/** Enough bays to give every gauge a member of its own. */
export function baysFor(gaugeCount: number, usualBays: number): number {
  return Math.max(usualBays, Math.ceil(gaugeCount / (SIDES.length * FACE_ROLES.length)));
}
