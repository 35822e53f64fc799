import { alertRoutes } from './alerts.js';
import { auditRoutes } from './audit.js';
import { ingestRoutes } from './ingest.js';
import { maintenanceRoutes } from './maintenance.js';
import { pictureRoutes } from './picture.js';
import { previewRoutes } from './preview.js';
import { reportRoutes } from './report.js';
import type { Routes } from './routes.js';
import { settingsRoutes } from './settings.js';
import { structureRoutes } from './structures.js';
import { deliveryRoutes, targetRoutes } from './targets.js';
import { tokenRoutes } from './tokens.js';

export const ROUTES: Routes[] = [
  ingestRoutes,
  structureRoutes,
  settingsRoutes,
  previewRoutes,
  alertRoutes,
  maintenanceRoutes,
  targetRoutes,
  deliveryRoutes,
  tokenRoutes,
  auditRoutes,
  pictureRoutes,
  reportRoutes,
];
