import { defineConfig } from 'vite';

export default defineConfig({
  // Relative addresses let a proxy serve the page under any path.
  base: './',
  logLevel: 'warn',
  build: { outDir: '../../dist/page', emptyOutDir: true, license: { fileName: 'licenses.md' } },
});
