import { defer, endWith, filter, map, type OperatorFunction } from 'rxjs';
import type { Finding } from '../model/findings/index.js';
import { parseInput } from '../model/payloads.js';
import { type StructureSettingsInput, structureSettings } from '../model/settings/index.js';
import type { StrainFrame } from '../model/strain.js';
import { checkFrame } from '../model/wire.js';
import { type StrainInput, strainStage } from './stage.js';

/** The strain stage for a program that keeps no checkpoints: frames in, findings out. */
export function monitorStrain(settings: StructureSettingsInput = {}): OperatorFunction<StrainFrame, Finding> {
  const base = { structure: 'structure', settings: parseInput(structureSettings, settings), settingsRevision: 0 };
  return (frames) =>
    defer(() =>
      frames.pipe(
        // Checking blanks the marks for missing readings, which must not change the caller's frame.
        map((frame): StrainInput => ({ type: 'frame', frame: checkFrame({ ...frame, values: frame.values.slice() }) })),
        endWith({ type: 'flush' } as const),
        strainStage.operator(strainStage.initial(base)),
        filter((output) => output.type === 'finding'),
        map((output) => output.finding),
      ),
    );
}
