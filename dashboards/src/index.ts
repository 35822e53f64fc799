import { build } from './board.js';
import { deflection } from './boards/deflection.js';
import { fatigue } from './boards/fatigue.js';
import { fleet } from './boards/fleet.js';
import { service } from './boards/service.js';
import { structure } from './boards/structure.js';

export const JSON_FOLDER = new URL('../json/', import.meta.url);

/** What the folder must hold, by file name. */
export const DASHBOARD_FILES = new Map(
  [fleet, structure, deflection, fatigue, service].map((board) => [
    `${board.id}.json`,
    `${JSON.stringify(build(board), null, 2)}\n`,
  ]),
);
