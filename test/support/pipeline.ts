import type { Finding } from '../../streams/model/findings/index.js';
import { type StructureSettingsInput, structureSettings } from '../../streams/model/settings/index.js';
import type { StrainFrame } from '../../streams/model/strain.js';
import { drive } from '../../streams/stage.js';
import { type StrainInput, type StrainOutput, strainStage } from '../../streams/strain/stage.js';

export function newStrainState(settings: StructureSettingsInput = {}, structure = 'test') {
  return strainStage.initial({ structure, settings: structureSettings.parse(settings), settingsRevision: 0 });
}

export function asInput(input: StrainFrame | StrainInput): StrainInput {
  return 'type' in input ? input : { type: 'frame', frame: input };
}

export function findingsIn(outputs: StrainOutput[]): Finding[] {
  return outputs.flatMap((output) => (output.type === 'finding' ? output.finding : []));
}

/** Runs inputs through the production strain stage, then flushes it. */
export function runStrain(
  inputs: (StrainFrame | StrainInput)[],
  settings?: StructureSettingsInput,
  structure?: string,
) {
  const state = newStrainState(settings, structure);
  const push = drive(strainStage.operator(state));
  const outputs = [...inputs, { type: 'flush' } as const].flatMap((input) => push(asInput(input)));
  return { outputs, findings: findingsIn(outputs), report: strainStage.report(state) };
}
