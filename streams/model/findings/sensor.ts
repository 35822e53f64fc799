import type { GaugeFault } from '../screened.js';
import type { FindingBase } from './base.js';

export interface SensorFaultFinding extends FindingBase {
  kind: 'sensor-fault';
  channel: string;
  fault: GaugeFault;
}
