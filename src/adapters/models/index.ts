import { createRequire } from 'node:module';
import type { LabelledNetwork, Networks } from '../../../streams/deflection/network.js';
import { InputError } from '../../../streams/model/input-error.js';
import { loadWasm } from './backend.js';
import { readModel } from './model-file.js';
import { createScanner } from './scanner.js';

export const SHIPPED_MODEL = createRequire(import.meta.url).resolve('#models/residual-v1.json');

/**
 * Readies the networks that the deflection stage needs. They always run on WASM, which scans faster than tfjs-node
 * and gives the same numbers on every machine. A user's model is read when it is first needed, and then kept.
 */
export async function loadNetworks(): Promise<Networks> {
  const { tf } = await loadWasm();
  const loaded = new Map<string, LabelledNetwork>();
  const load = (path: string): LabelledNetwork => {
    const { cuts, classes, weights } = readModel(path);
    if (!cuts) throw new InputError(`${path} was not trained on labelled passes.`, 'deflection.model');
    const network = { ...createScanner(tf, weights), cuts: { ...cuts, classes } };
    loaded.set(path, network);
    return network;
  };
  return {
    residual: createScanner(tf, readModel(SHIPPED_MODEL).weights),
    labelled: (path) => loaded.get(path) ?? load(path),
  };
}
