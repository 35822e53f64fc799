import { alertRoutes } from './alerts.js';
import { auditRoutes } from './audit.js';
import { ingestRoutes } from './ingest.js';
import type { Routes } from './routes.js';
import { settingsRoutes } from './settings.js';
import { structureRoutes } from './structures.js';
import { tokenRoutes } from './tokens.js';

export const ROUTES: Routes[] = [ingestRoutes, structureRoutes, settingsRoutes, alertRoutes, tokenRoutes, auditRoutes];
