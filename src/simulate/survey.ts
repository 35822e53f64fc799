import { stringify } from 'csv-stringify/sync';
import { InputError } from '../../streams/model/input-error.js';
import type { Pass } from '../../streams/model/pass.js';
import { DAY_MS } from '../../streams/model/time.js';
import { createDeck, REFERENCE_TEMPERATURE_C } from './fog/index.js';
import { createRandom } from './random.js';

export interface SurveyPad {
  positionM: number;
  sizeMm: number;
  /** The first pass that shows it, counted from 1. */
  fromPass: number;
}

export interface SurveyOptions {
  seed: number;
  passes: number;
  spanM?: number;
  temperatureSwingK: number;
  pads: SurveyPad[];
}

function passCsv({ deflectionMm, spacingM, temperatureC }: Pass): string {
  const temperature = temperatureC?.toFixed(1);
  const rows = Array.from(deflectionMm, (mm, point) => [(point * spacingM).toFixed(5), mm.toFixed(4), temperature]);
  return stringify([['position_m', 'deflection_mm', 'temperature_c'], ...rows]);
}

/** A series of FOG passes over one deck, a day apart, as files. */
export function surveyFiles(options: SurveyOptions): { name: string; csv(): string }[] {
  const { seed, passes, spanM, temperatureSwingK, pads } = options;
  const deck = createDeck({ seed, spanM });
  for (const { positionM, fromPass } of pads) {
    if (positionM > deck.spanM)
      throw new InputError(`A pad at ${positionM} m is off the span. Use 0 to ${deck.spanM}.`);
    if (fromPass > passes) throw new InputError(`A pad from pass ${fromPass} is never seen. Raise --passes.`);
  }
  const weather = createRandom(seed).fork('weather');
  return Array.from({ length: passes }, (_, index) => {
    const temperatureC = REFERENCE_TEMPERATURE_C + weather.uniform(-temperatureSwingK, temperatureSwingK);
    const defects = pads
      .filter(({ fromPass }) => fromPass <= index + 1)
      .map(({ positionM, sizeMm }) => ({ kind: 'pad' as const, positionM, sizeMm }));
    return {
      name: `pass-${String(index + 1).padStart(String(passes).length, '0')}.csv`,
      csv: () => passCsv(deck.pass({ timeMs: index * DAY_MS, temperatureC, defects })),
    };
  });
}
