import * as crack from './crack.js';
import type { Measurement } from './define.js';
import * as deflection from './deflection.js';
import * as fatigue from './fatigue.js';
import * as service from './service.js';

/** Everything that is stored as history. The writers, the API and the dashboards all take their names from here. */
export const MEASUREMENTS: readonly Measurement[] = [service, crack, deflection, fatigue].flatMap(Object.values);
