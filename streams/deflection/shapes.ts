/** A bump is a pad or a dip. A step and a kink are what a gyro glitch leaves; a long kink is a bend. */
export type ShapeKind = 'bump' | 'step' | 'kink';

/** All lengths are in cells. */
export interface Shape {
  kind: ShapeKind;
  centre: number;
  /** A bump's width at half height. For the other kinds it sets the scale at which they are measured. */
  width: number;
  /** The length of an edge. A bump whose ramp equals its width is a smooth hump. */
  ramp: number;
}

/** A shape's height at a cell. Bumps and steps are 1 high, and a kink's arm rises by 1 over `width`. */
export function heightAt({ kind, centre, width, ramp }: Shape, cell: number): number {
  const along = cell - centre;
  if (kind === 'bump') return edge((width / 2 - Math.abs(along)) / ramp);
  if (kind === 'step') return edge(along / ramp);
  if (Math.abs(along) >= ramp / 2) return Math.max(0, along) / width;
  return (along + ramp / 2) ** 2 / (2 * ramp * width);
}

/** Adds `size` times the shape to `values`, in place. */
export function addShape(values: Float64Array, shape: Shape, size: number): void {
  const first = Math.max(0, Math.floor(shape.centre - reachOf(shape)));
  const end = shape.kind === 'bump' ? Math.min(values.length, shape.centre + reachOf(shape)) : values.length;
  for (let cell = first; cell < end; cell++) values[cell] += size * heightAt(shape, cell);
}

/** How far from its centre a shape is curved. */
export function reachOf({ kind, width, ramp }: Shape): number {
  return (kind === 'bump' ? width + ramp : ramp) / 2;
}

function edge(along: number): number {
  if (along <= -0.5) return 0;
  return along >= 0.5 ? 1 : 0.5 + along * (1.5 - 2 * along * along);
}
