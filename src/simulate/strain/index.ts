export { CRANE_RATED_LOAD_KG } from './crane.js';
export type { SimulatedEvent } from './events.js';
export type { StrainSimulatorOptions, StructureKind } from './options.js';
export { RIG_CRACK_PLACES, RIG_CYCLE_HZ } from './rig.js';
export { createStrainSimulator, type StrainSimulator } from './simulator.js';
