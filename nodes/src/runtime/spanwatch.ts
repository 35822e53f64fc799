import type { NodeAPI } from 'node-red';
import { actOnAlert } from './act-on-alert';
import { registerAlerts } from './alerts';
import { controlBaseline } from './baseline';
import { registerChoices } from './choices';
import { registerConnection } from './connection';
import { registerRequestNode } from './request-node';
import { registerResults } from './results';
import { sendData } from './send';
import { tuneThresholds } from './thresholds';

function init(RED: NodeAPI): void {
  registerConnection(RED);
  registerChoices(RED);
  registerAlerts(RED);
  registerResults(RED);
  registerRequestNode(RED, 'spanwatch-thresholds', tuneThresholds);
  registerRequestNode(RED, 'spanwatch-acknowledge', actOnAlert);
  registerRequestNode(RED, 'spanwatch-baseline', controlBaseline);
  registerRequestNode(RED, 'spanwatch-send', sendData);
}

export = init;
