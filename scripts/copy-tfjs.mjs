// TensorFlow.js's packages take 65 MB, nearly all of it builds for other platforms and source maps. The build takes the
// 3 MB that Node loads, unchanged, to where the compiled code looks first.
import { cpSync } from 'node:fs';

const FILES = [
  'tfjs-core/package.json',
  'tfjs-core/dist/tf-core.node.js',
  'tfjs-backend-wasm/package.json',
  'tfjs-backend-wasm/dist/tf-backend-wasm.node.js',
  'tfjs-backend-wasm/dist/tfjs-backend-wasm.wasm',
  'tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm',
];

for (const file of FILES) cpSync(`node_modules/@tensorflow/${file}`, `dist/node_modules/@tensorflow/${file}`);
