import { frameEndMs, type StrainFrame } from '../../../../streams/model/strain.js';
import { DAY_MS } from '../../../../streams/model/time.js';

/** Frames further apart than this belong to different eras: one of them may have had a wrong clock. */
export const ERA_GAP_MS = 2 * DAY_MS;
const LONGEST_OUTAGE_MS = 366 * DAY_MS;
const MOST_HELD_READINGS = 2 ** 20;
const MOST_HELD_FRAMES = 4096;

interface Era {
  endMs: number;
  readings: number;
}

/**
 * Tells blocks with a wrong clock from data that resumes after an outage. Frames that jump far in time are held
 * until the stamps return, which condemns them, or until there are too many to hold.
 */
export class StrayFilter {
  private trusted: Era | undefined;
  private held: { frame: StrainFrame; era: Era }[] = [];
  private heldReadings = 0;

  constructor(
    private readonly accept: (frame: StrainFrame) => void,
    private readonly refuse: (frame: StrainFrame) => void,
  ) {}

  add(frame: StrainFrame): void {
    const near = (era?: Era): boolean => era !== undefined && Math.abs(frame.startMs - era.endMs) <= ERA_GAP_MS;
    const known = near(this.trusted) ? this.trusted : this.held.findLast(({ era }) => near(era))?.era;
    const era = known ?? { endMs: 0, readings: 0 };
    era.endMs = frameEndMs(frame);
    era.readings += frame.values.length;
    this.held.push({ frame, era });
    this.heldReadings += frame.values.length;
    const full = this.heldReadings > MOST_HELD_READINGS || this.held.length > MOST_HELD_FRAMES;
    if (era === this.trusted || full) this.settle();
  }

  /** Decides on everything held. */
  settle(): void {
    const { held } = this;
    if (held.length === 0) return;
    const main =
      this.trusted ?? held.reduce((most, { era }) => (era.readings > most.readings ? era : most), held[0].era);
    const mainFrom = this.trusted ? -1 : held.findIndex(({ era }) => era === main);
    const mainTo = held.findLastIndex(({ era }) => era === main);
    held.forEach(({ frame, era }, index) => {
      const aheadMs = era.endMs - main.endMs;
      const inOrder = aheadMs > 0 ? index > mainTo : index < mainFrom;
      // A logger whose clock is set at last jumps years ahead, and stays there.
      const credible = Math.abs(aheadMs) <= LONGEST_OUTAGE_MS || (aheadMs > 0 && outweighs(era, main));
      if (era === main || (inOrder && credible)) {
        this.trusted = era;
        this.accept(frame);
      } else this.refuse(frame);
    });
    this.held = [];
    this.heldReadings = 0;
  }
}

function outweighs(era: Era, main: Era): boolean {
  return era.readings >= Math.min(main.readings, MOST_HELD_READINGS / 2) || Date.now() - era.endMs < ERA_GAP_MS;
}
