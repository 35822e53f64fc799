export type { Alert } from '../streams/alerts/alert.js';
export { describeFinding } from '../streams/alerts/describe.js';
export { createDeflectionStage, type DeflectionReport } from '../streams/deflection/stage.js';
export { type Finding, findingId } from '../streams/model/findings/index.js';
export { InputError } from '../streams/model/input-error.js';
export type { Pass } from '../streams/model/pass.js';
export {
  type StructureSettings,
  type StructureSettingsInput,
  structureSettings,
} from '../streams/model/settings/index.js';
export type { StrainFrame } from '../streams/model/strain.js';
export { decodeFrame, encodeFrame, FRAME_CONTENT_TYPE } from '../streams/model/wire.js';
export { drive, type Stage } from '../streams/stage.js';
export { monitorStrain } from '../streams/strain/monitor.js';
export { type StrainInput, type StrainOutput, type StrainReport, strainStage } from '../streams/strain/stage.js';
export { loadNetworks } from './adapters/models/index.js';
export type { ServerEvents, SocketAuth } from './api/socket-events.js';
export { decodeState, encodeState } from './runtime/checkpoint.js';
export { createDeck } from './simulate/fog/index.js';
export { createStrainSimulator } from './simulate/strain/index.js';
