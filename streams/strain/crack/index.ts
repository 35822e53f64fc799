export { commandBaseline } from './commands.js';
export { detectCracks, endRecord } from './detector.js';
export { hasMissedLoad } from './missed-loads.js';
export { type CrackEvidence, type CrackReport, reportCracks, reportEvidence } from './report.js';
export { type CrackState, createCrackState } from './state.js';
