import { parentPort } from 'node:worker_threads';
import { expose, proxy } from 'comlink';
import { createDeflectionStage } from '../../streams/deflection/stage.js';
import { loadNetworks } from '../adapters/models/index.js';
import { StageRunner } from '../runtime/runner.js';
import { deflectionBinding } from '../runtime/stages.js';

const binding = deflectionBinding(createDeflectionStage(await loadNetworks()));

expose(() => proxy(new StageRunner(binding)), parentPort as never);
