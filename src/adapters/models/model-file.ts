import { readFileSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { z } from 'zod';
import { InputError } from '../../../streams/model/input-error.js';
import { parametersOf, type Weights, zeroWeights } from './architecture.js';

export const MAX_CLASSES = 64;
/** Several times the size of any model that `train` writes. */
const MAX_FILE_BYTES = 2 ** 20;
const HEADER = { format: 'spanwatch-cnn', version: 1 } as const;

const modelFile = z.object({
  format: z.literal(HEADER.format),
  version: z.literal(HEADER.version),
  classes: z.array(z.string()).min(2).max(MAX_CLASSES),
  /** Present in a model of labelled passes, and absent in one of residuals. */
  cuts: z
    .object({ sitesM: z.array(z.number()), spacingM: z.number().positive(), minMm: z.number(), maxMm: z.number() })
    .optional(),
  training: z.object({ seed: z.number(), epochs: z.number(), bestEpoch: z.number(), validationAccuracy: z.number() }),
  /** Little-endian 32-bit floats, in the order of `parametersOf`. */
  weights: z.base64(),
});

export type Model = Omit<z.output<typeof modelFile>, keyof typeof HEADER | 'weights'> & { weights: Weights };

export async function writeModel(path: string, { weights, ...rest }: Model): Promise<void> {
  const bytes = Buffer.concat(parametersOf(weights).map(({ buffer }) => new Uint8Array(buffer)));
  await writeFile(path, `${JSON.stringify({ ...HEADER, ...rest, weights: bytes.toString('base64') }, null, 2)}\n`);
}

/** The error never quotes the file, since its path can come through the API. */
export function readModel(path: string): Model {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Error('not a model file');
    const { format: _format, version: _version, ...file } = modelFile.parse(JSON.parse(readFileSync(path, 'utf8')));
    return { ...file, weights: decodeWeights(file.weights, file.classes.length) };
  } catch {
    const expected = `a readable version ${HEADER.version} model`;
    throw new InputError(`${path} is not ${expected}. Name a file that "spanwatch train" wrote.`, 'deflection.model');
  }
}

function decodeWeights(base64: string, classCount: number): Weights {
  const values = new Float32Array(Uint8Array.from(Buffer.from(base64, 'base64')).buffer);
  const weights = zeroWeights(classCount);
  let offset = 0;
  for (const parameters of parametersOf(weights)) {
    parameters.set(values.subarray(offset, offset + parameters.length));
    offset += parameters.length;
  }
  if (offset !== values.length || !values.every(Number.isFinite)) throw new Error('the weights are damaged');
  return weights;
}
