import { createRequire } from 'node:module';
import { isDeepStrictEqual } from 'node:util';
import type { LabelledNetwork, Networks } from '../../../streams/deflection/network.js';
import { InputError } from '../../../streams/model/input-error.js';
import { loadWasm } from './backend.js';
import { type Model, readModel } from './model-file.js';
import { createScanner } from './scanner.js';

export const SHIPPED_MODEL = createRequire(import.meta.url).resolve('#models/residual-v1.json');

/**
 * Readies the networks that the deflection stage needs. They always run on WASM, which scans faster than tfjs-node
 * and gives the same numbers on every machine. A user's model is kept until its file changes.
 */
export async function loadNetworks(): Promise<Networks> {
  const { tf } = await loadWasm();
  const loaded = new Map<string, { model: Model; network: LabelledNetwork }>();
  const labelled = (path: string): LabelledNetwork => {
    const model = readModel(path);
    const known = loaded.get(path);
    if (known && isDeepStrictEqual(known.model, model)) return known.network;
    const { cuts, classes, weights } = model;
    if (!cuts) throw new InputError(`${path} was not trained on labelled passes.`, 'deflection.model');
    const network = { ...createScanner(tf, weights), cuts: { ...cuts, classes } };
    loaded.set(path, { model, network });
    return network;
  };
  return { residual: createScanner(tf, readModel(SHIPPED_MODEL).weights), labelled };
}
