import { writeFileSync } from 'node:fs';
import { DASHBOARD_FILES, JSON_FOLDER } from './index.js';

for (const [name, json] of DASHBOARD_FILES) writeFileSync(new URL(name, JSON_FOLDER), json);
