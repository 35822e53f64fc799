import { afterAll, beforeAll } from 'vitest';
import { startBroker, stopBroker } from './log/rig.js';
import './log/records.js';
import './log/partitions.js';
import './log/checkpoints.js';
import './log/set-up.js';

beforeAll(startBroker);
afterAll(stopBroker);
