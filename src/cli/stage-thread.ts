import { parentPort, workerData } from 'node:worker_threads';
import { expose, proxy } from 'comlink';
import { StageRunner } from '../runtime/runner.js';
import { deflectionBinding, strainBinding } from '../runtime/stages.js';
import type { ThreadedStage } from '../runtime/workers.js';

async function loadDeflection(): Promise<() => object> {
  const { createDeflectionStage } = await import('../../streams/deflection/stage.js');
  const { loadNetworks } = await import('../adapters/models/index.js');
  const binding = deflectionBinding(createDeflectionStage(await loadNetworks()));
  return () => new StageRunner(binding);
}

const open = (workerData as ThreadedStage) === 'strain' ? () => new StageRunner(strainBinding) : await loadDeflection();

expose(() => proxy(open()), parentPort as never);
