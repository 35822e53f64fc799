import { sees } from '../access.js';
import type { Routes } from './routes.js';

export const alertRoutes: Routes = (api, { views }) => {
  api.get('/alerts', { config: { access: 'view' }, schema: { summary: 'List alerts' } }, ({ grant }) => ({
    alerts: views.alerts.all().filter(({ structure }) => sees(grant, structure)),
  }));
};
