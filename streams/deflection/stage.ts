import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { filter, type MonoTypeOperatorFunction, pipe } from 'rxjs';
import { findingId } from '../model/findings/index.js';
import { deriveId } from '../model/ids.js';
import type { Pass } from '../model/pass.js';
import { configure } from '../operators/configure.js';
import { handle } from '../operators/handle.js';
import type { Stage } from '../stage.js';
import { align, crop } from './align.js';
import { decide } from './decide.js';
import { OWN_NOISE_SHARE } from './features.js';
import { commandBaseline, learn } from './learning.js';
import type { DeflectionInput, DeflectionMessage, DeflectionOutput } from './messages.js';
import type { Networks } from './network.js';
import { bestMemory, measureNoise, raiseNoise } from './noise.js';
import { readPass } from './profile.js';
import { type DeflectionReport, reportDeflection } from './report.js';
import { residualOf } from './residual.js';
import { bandsOf, classify } from './scan.js';
import { createDeflectionState, type DeflectionState } from './state.js';

export type { DeflectionInput, DeflectionOutput, DeflectionReport, DeflectionState };
export type DeflectionStage = Stage<DeflectionState, DeflectionInput, DeflectionOutput, DeflectionReport>;

type Step = MonoTypeOperatorFunction<DeflectionMessage>;

/** The pass that is going through the operators. It is empty between inputs, so no checkpoint needs it. */
interface Current {
  pass?: Pass;
}

const REMEMBERED_PASSES = 10_000;
/** Until its defects are taken out, a pass shows its own noise only at widths below this share of its length. */
const OWN_NOISE_WIDTH_SHARE = 1 / 32;

/** From a structure's FOG passes to its findings and history. */
export function createDeflectionStage(networks: Networks): DeflectionStage {
  return {
    name: 'deflection',
    version: 1,
    initial: createDeflectionState,
    operator: (state) => {
      const current: Current = {};
      return pipe(
        configure<DeflectionMessage>(state),
        admitPasses(state, current),
        learnOrAlign(state, networks),
        windowAndNormalise(state),
        classifyWindows(state, networks),
        decidePasses(state, networks),
        reportBadPasses(state),
        capturePasses(state, current),
        filter(isOutput),
      );
    },
    report: reportDeflection,
  };
}

function admitPasses(state: DeflectionState, current: Current): Step {
  return handle<DeflectionState, DeflectionMessage>(state, {
    pass: ({ seen }, { pass }, emit) => {
      const digest = digestOf(pass);
      if (seen.has(digest)) return;
      seen.add(digest);
      if (seen.size > REMEMBERED_PASSES) seen.delete(seen.values().next().value as string);
      const { timeMs, temperatureC, source } = pass;
      current.pass = pass;
      state.passes++;
      state.lastPassMs = Math.max(timeMs, state.lastPassMs ?? timeMs);
      const read = readPass(pass);
      if ('reason' in read) emit({ type: 'bad-pass', pass, reason: read.reason });
      else emit({ type: 'profiled', pass: { timeMs, temperatureC, source, ...read } });
      current.pass = undefined;
    },
  });
}

function learnOrAlign(state: DeflectionState, networks: Networks): Step {
  return handle<DeflectionState, DeflectionMessage>(state, {
    baseline: (_, command, emit) => commandBaseline(state, command, networks.residual, emit),
    profiled: ({ baseline }, { pass }, emit) => {
      if (!baseline) return learn(state, pass, networks.residual, emit);
      const aligned = crop(align(pass.profile, baseline), 0, baseline.heightsMm.length);
      const residual = residualOf(pass.profile, aligned, baseline);
      return emit({ type: 'aligned', pass: { ...pass, baseline, aligned, residual } });
    },
  });
}

function windowAndNormalise(state: DeflectionState): Step {
  return handle<DeflectionState, DeflectionMessage>(state, {
    aligned: ({ settings }, { pass }, emit) => {
      const { valuesMm } = pass.residual;
      const usual = pass.baseline.noise;
      const own = measureNoise([valuesMm], usual?.memory ?? bestMemory([valuesMm]), valuesMm.length);
      const noise = usual ? raiseNoise(usual, own, OWN_NOISE_SHARE, OWN_NOISE_WIDTH_SHARE * valuesMm.length) : own;
      const bands = bandsOf(valuesMm, noise, settings.deflection.smallestDefectMm);
      emit({ type: 'normalised', pass: { ...pass, noise, bands } });
    },
  });
}

function classifyWindows(state: DeflectionState, networks: Networks): Step {
  return handle<DeflectionState, DeflectionMessage>(state, {
    normalised: (_, { pass }, emit) =>
      emit({ type: 'classified', pass: { ...pass, scans: classify(pass.bands, networks.residual) } }),
  });
}

function decidePasses(state: DeflectionState, networks: Networks): Step {
  return handle<DeflectionState, DeflectionMessage>(state, {
    classified: (_, { pass }, emit) => decide(state, pass, networks, emit),
  });
}

function reportBadPasses(state: DeflectionState): Step {
  return handle<DeflectionState, DeflectionMessage>(state, {
    'bad-pass': ({ lastBadPass }, { pass: { timeMs, source: file }, reason }, emit) => {
      state.badPasses++;
      if (timeMs >= (lastBadPass?.timeMs ?? timeMs)) state.lastBadPass = { timeMs, reason, file };
      const times = { atMs: timeMs, updatedMs: timeMs };
      emit({ type: 'finding', finding: { kind: 'bad-pass', subject: 'pass', ...times, active: true, reason, file } });
    },
  });
}

/** Follows each new finding of damage with the pass that showed it. */
function capturePasses(state: DeflectionState, current: Current): Step {
  return handle<DeflectionState, DeflectionMessage>(state, {
    finding: ({ structure }, message, emit) => {
      emit(message);
      const { finding } = message;
      if (!current.pass || !finding.active || !('known' in finding) || finding.known) return;
      emit({ type: 'capture', findingId: findingId(structure, finding), capture: { pass: current.pass } });
    },
  });
}

function digestOf({ timeMs, deflectionMm: { buffer, byteOffset, byteLength } }: Pass): string {
  return deriveId(timeMs, bytesToHex(sha256(new Uint8Array(buffer, byteOffset, byteLength))));
}

function isOutput(message: DeflectionMessage): message is DeflectionOutput {
  return ['finding', 'point', 'audit', 'capture'].includes(message.type);
}
