import type { Networks } from '../../streams/deflection/network.js';
import { createDeflectionStage, type DeflectionInput } from '../../streams/deflection/stage.js';
import type { Finding } from '../../streams/model/findings/index.js';
import type { BaselineAction } from '../../streams/model/messages.js';
import type { Pass } from '../../streams/model/pass.js';
import { type StructureSettingsInput, structureSettings } from '../../streams/model/settings/index.js';
import { drive } from '../../streams/stage.js';

/** The deflection stage for one structure, driven by hand. */
export function watchSpan(networks: Networks, deflection: StructureSettingsInput['deflection'] = {}) {
  const stage = createDeflectionStage(networks);
  const state = stage.initial({
    structure: 'span',
    settings: structureSettings.parse({ deflection }),
    settingsRevision: 0,
  });
  const input = (message: DeflectionInput) => drive(stage.operator(state))(message);
  const findings = (message: DeflectionInput): Finding[] =>
    input(message).flatMap((output) => (output.type === 'finding' ? output.finding : []));
  return {
    state,
    input,
    report: () => stage.report(state),
    send: (pass: Pass) => findings({ type: 'pass', pass }),
    /** The findings of a pass, as if it were the first after the baseline. */
    judge(pass: Pass) {
      Object.assign(state, { defects: [], sag: undefined, suspects: [] });
      return findings({ type: 'pass', pass });
    },
    command: (action: BaselineAction) =>
      input({ type: 'baseline', issued: { id: 'c1', by: 'test', atMs: 0 }, ...action }),
  };
}
