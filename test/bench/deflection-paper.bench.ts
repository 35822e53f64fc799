/**
 * The paper's experiment on simulated passes: 20 passes, 6,820 windows, beside its four classical classifiers.
 * Arguments: --epochs N (100 by default; the paper allows 5,000),
 * --folds N to run only the first folds, --protocol paper|passes.
 */
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { loadTrainingBackend } from '../../src/adapters/models/backend.js';
import { loadNetworks } from '../../src/adapters/models/index.js';
import { cutPasses, examplesOf, rangeOfCuts } from '../../src/adapters/models/labelled-model.js';
import { type Example, evaluate, PAPER_TRAINING, train } from '../../src/adapters/models/training.js';
import { createRandom } from '../../src/simulate/random.js';
import { mean } from '../../streams/deflection/series.js';
import { paperPasses } from '../support/deflection.js';
import { python } from '../support/tools.js';

interface Fold {
  training: Example[];
  validation: Example[];
  test: Example[];
}

const { values: flags } = parseArgs({
  options: { epochs: { type: 'string' }, folds: { type: 'string' }, protocol: { type: 'string' } },
});
const epochs = Number(flags.epochs ?? 100);
const { cutsMm } = cutPasses(paperPasses(5), (await loadNetworks()).residual);
const { tf, name: backend } = await loadTrainingBackend();

/** Each class is scaled by its own range, and windows are dealt at random into ten parts. */
function paperFolds(): Fold[] {
  const all = createRandom(1).shuffled(cutsMm.flatMap((cuts, label) => examplesOf(cuts, label, rangeOfCuts(cuts))));
  return Array.from({ length: 10 }, (_, fold) => {
    const rest = all.filter((_, i) => i % 10 !== fold);
    const split = Math.round(0.8 * rest.length);
    return {
      training: rest.slice(0, split),
      validation: rest.slice(split),
      test: all.filter((_, i) => i % 10 === fold),
    };
  });
}

/** One pass of each class is tested and one validates. All are scaled by the range of the other three. */
function passFolds(): Fold[] {
  return Array.from({ length: 5 }, (_, tested) => {
    const validating = (tested + 1) % 5;
    const trains = (_: unknown, pass: number) => pass !== tested && pass !== validating;
    const scale = rangeOfCuts(cutsMm.flatMap((cuts) => cuts.filter(trains)));
    const where = (keep: typeof trains) => cutsMm.flatMap((cuts, label) => examplesOf(cuts.filter(keep), label, scale));
    return {
      training: where(trains),
      validation: where((_, pass) => pass === validating),
      test: where((_, pass) => pass === tested),
    };
  });
}

async function accuracies(fold: Fold, seed: number): Promise<Record<string, number>> {
  const { weights } = await train(tf, {
    classCount: cutsMm.length,
    training: () => fold.training,
    validation: fold.validation,
    epochs,
    patience: PAPER_TRAINING.patience,
    seed,
  });
  const plain = (examples: Example[]) => examples.map(({ window, label }) => [[...window], label]);
  const input = JSON.stringify({ training: plain(fold.training), test: plain(fold.test) });
  const peer = fileURLToPath(new URL('peers/deflection_classifiers.py', import.meta.url));
  const classical = JSON.parse(execFileSync(python, [peer], { input, encoding: 'utf8' }));
  const row = { CNN: evaluate(tf, weights, fold.test).accuracy, ...classical };
  console.error(`Fold ${seed}: ${JSON.stringify(row)}`);
  return row;
}

console.log(`At most ${epochs} epochs, on ${backend}.\n`);
console.log('| Protocol | Folds | CNN | Random forest | SVM | k-NN | Decision tree |\n|---|---|---|---|---|---|---|');
for (const [protocol, folds] of Object.entries({ paper: paperFolds(), passes: passFolds() })) {
  if (protocol !== (flags.protocol ?? protocol)) continue;
  const rows: Record<string, number>[] = [];
  for (const fold of folds.slice(0, Number(flags.folds ?? folds.length)))
    rows.push(await accuracies(fold, rows.length + 1));
  const cells = Object.keys(rows[0]).map((method) => `${(100 * mean(rows.map((row) => row[method]))).toFixed(1)}%`);
  console.log(`| ${protocol} | ${rows.length} of ${folds.length} | ${cells.join(' | ')} |`);
}
