export { commandBaseline } from './commands.js';
export { detectCracks, endRecord } from './detector.js';
export { type CrackEvidence, type CrackReport, reportCracks, reportEvidence } from './report.js';
export { type CrackState, createCrackState } from './state.js';
export { upgradeCrack } from './upgrade.js';
