import { z } from 'zod';
import type { Demo } from '../../simulate/demo.js';
import { INJECTIONS } from '../../simulate/demo-state.js';
import { structureParams as params, type Routes } from './routes.js';

export function demoRoutes(demo: Demo): Routes {
  return (api) => {
    api.get('/demo', { config: { access: 'view' }, schema: { summary: 'What the demo simulates' } }, () =>
      demo.state(),
    );

    api.post(
      '/structures/:id/inject',
      {
        config: { access: 'operate' },
        schema: { summary: 'Damage a simulated structure', params, body: z.strictObject({ type: z.enum(INJECTIONS) }) },
      },
      ({ params: { id }, body }) => demo.inject(id, body.type),
    );
  };
}
