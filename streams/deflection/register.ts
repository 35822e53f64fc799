/** Tells a new defect from a known one, and ends those that are no longer seen. */
import type { DeflectionFinding, SagFinding } from '../model/findings/deflection.js';
import type { PassLabel } from './baseline.js';
import type { Emit } from './messages.js';
import { metres } from './profile.js';
import type { DeflectionState, Tracked } from './state.js';

/** One pass can miss a defect near its limit. */
const MISSES_TO_END = 3;
const SAME_PLACE_M = 0.15;
const MOST_DEFECTS = 500;

type Sighting<Finding> = Omit<Finding, 'subject' | 'atMs' | 'updatedMs' | 'active' | 'known' | 'file'>;
export type DefectSighting = Sighting<DeflectionFinding>;

export function registerDefects(
  state: DeflectionState,
  pass: PassLabel,
  sightings: DefectSighting[],
  covers: (defect: DeflectionFinding) => boolean,
  emit: Emit,
): void {
  const unseen = new Set(state.defects);
  for (const sighting of sightings.toSorted((a, b) => a.positionM - b.positionM)) {
    const known = [...unseen].find(({ finding }) => isSameDefect(finding, sighting));
    if (known) {
      unseen.delete(known);
      seeAgain(known, sighting, pass, emit);
    } else state.defects.push(seeFirst(sighting, metres(sighting.positionM), pass, emit));
  }
  for (const tracked of unseen) if (covers(tracked.finding)) miss(tracked, pass, emit);
  state.defects = state.defects.filter(({ finding }) => finding.active).slice(-MOST_DEFECTS);
}

/** `sighting` is undefined for a pass whose sag is within its limit. */
export function registerSag(
  state: DeflectionState,
  pass: PassLabel,
  sighting: Sighting<SagFinding> | undefined,
  emit: Emit,
): void {
  if (sighting && state.sag) seeAgain(state.sag, sighting, pass, emit);
  else if (sighting) state.sag = seeFirst(sighting, 'span', pass, emit);
  else if (state.sag) miss(state.sag, pass, emit);
  if (!state.sag?.finding.active) state.sag = undefined;
}

/** Findings speak of one baseline, and end with it. */
export function endAll(state: DeflectionState, emit: Emit): void {
  for (const tracked of state.defects) end(tracked, tracked.lastSeenMs, emit);
  if (state.sag) end(state.sag, state.sag.lastSeenMs, emit);
  state.defects = [];
  state.sag = undefined;
}

export function isSamePlace(a: { positionM: number }, b: { positionM: number }, lengthM = 0): boolean {
  return Math.abs(a.positionM - b.positionM) <= Math.max(SAME_PLACE_M, lengthM / 2);
}

function isSameDefect(known: DeflectionFinding, sighting: DefectSighting): boolean {
  return known.sizeMm * sighting.sizeMm > 0 && isSamePlace(known, sighting, Math.min(known.lengthM, sighting.lengthM));
}

function seeFirst<Finding extends DeflectionFinding | SagFinding>(
  sighting: Sighting<Finding>,
  subject: string,
  { timeMs, source }: PassLabel,
  emit: Emit,
): Tracked<Finding> {
  const identity = { subject, atMs: timeMs, updatedMs: timeMs, active: true, known: false, file: source };
  const finding = { ...sighting, ...identity } as Finding;
  emit({ type: 'finding', finding });
  return { finding, lastSeenMs: timeMs, misses: 0 };
}

function seeAgain<Finding extends DeflectionFinding | SagFinding>(
  tracked: Tracked<Finding>,
  sighting: Sighting<Finding>,
  { timeMs, source }: PassLabel,
  emit: Emit,
): void {
  if (timeMs >= tracked.lastSeenMs) Object.assign(tracked, { lastSeenMs: timeMs, misses: 0 });
  update(tracked, { ...tracked.finding, ...sighting, known: true, file: source }, timeMs, emit);
}

function miss(tracked: Tracked<DeflectionFinding | SagFinding>, { timeMs }: PassLabel, emit: Emit): void {
  if (timeMs > tracked.lastSeenMs && ++tracked.misses >= MISSES_TO_END) end(tracked, timeMs, emit);
}

function end(tracked: Tracked<DeflectionFinding | SagFinding>, timeMs: number, emit: Emit): void {
  update(tracked, { ...tracked.finding, active: false }, timeMs, emit);
}

/** An update must be later than the last one, even when its pass arrived out of order. */
function update<Finding extends DeflectionFinding | SagFinding>(
  tracked: Tracked<Finding>,
  finding: Finding,
  timeMs: number,
  emit: Emit,
): void {
  tracked.finding = { ...finding, updatedMs: Math.max(timeMs, finding.updatedMs + 1) };
  emit({ type: 'finding', finding: tracked.finding });
}
