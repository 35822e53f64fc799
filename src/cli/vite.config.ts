import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

/** What `analyze` and `send` load. The type provider has to share their copy of Zod. */
const BUNDLED_PACKAGES = [
  '@exodus/bytes',
  '@noble/hashes',
  'commander',
  'fast-deep-equal',
  'fastify-type-provider-zod',
  'json-merge-patch',
  'luxon',
  'papaparse',
  'picomatch',
  'rxjs',
  'tslib',
  'yaml',
  'zod',
];

/** Few chunks, of which a command loads only those that it needs. */
const COMMAND_CHUNKS = [
  { name: 'commands', tags: ['$initial' as const], priority: 3 },
  {
    name: 'reader',
    test: /src\/(adapters\/files\/(options|survey|timeline|describe)|config\/settings)\.ts/,
    priority: 2,
  },
  { name: 'analysis', test: /src\/analysis\/analyze\.ts/, priority: 1 },
];

/**
 * Replaces the compiled entry point that `--mode` names with a bundle, because finding and loading 500 modules takes
 * longer than analysing a small file. Its chunks lie beside it, so that paths relative to `import.meta.url` still hold.
 */
export default defineConfig(({ mode: entry }) => ({
  logLevel: 'warn',
  ssr: { noExternal: BUNDLED_PACKAGES },
  // Under Node, RxJS offers only its CommonJS build, from which nothing unused can be dropped.
  resolve: { alias: { rxjs: fileURLToPath(new URL('dist/esm/index.js', import.meta.resolve('rxjs/package.json'))) } },
  build: {
    ssr: `${entry}.ts`,
    outDir: '../../dist/src/cli',
    emptyOutDir: false,
    license: { fileName: `${entry}.licenses.md` },
    rolldownOptions: {
      output: {
        chunkFileNames: `${entry}.[name].js`,
        comments: false,
        // V8 folds a top-level `const` into hot loops, but not a `var`.
        topLevelVar: false,
        codeSplitting: { groups: entry === 'main' ? COMMAND_CHUNKS : [] },
      },
    },
  },
}));
