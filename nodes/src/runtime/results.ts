import type { Node, NodeAPI, NodeStatusFill } from 'node-red';
import { type ConnectedDef, clientOf, NO_CONNECTION } from './connection';
import { subscribe } from './subscription';

interface ResultsDef extends ConnectedDef {
  onlyChanges: boolean;
}

interface Summary {
  id: string;
  status: 'no-change' | 'change' | 'unknown';
}

const FILL: Record<Summary['status'], NodeStatusFill> = { 'no-change': 'green', change: 'red', unknown: 'grey' };

export function registerResults(RED: NodeAPI): void {
  RED.nodes.registerType('spanwatch-results', function (this: Node, config: ResultsDef) {
    RED.nodes.createNode(this, config);
    const client = clientOf(RED, config.connection);
    if (!client) return this.status({ fill: 'red', shape: 'ring', text: NO_CONNECTION });
    const statuses = new Map<string, Summary['status']>();

    subscribe(this, client, config.structure).on('status', (summary: Summary) => {
      const { id, status } = summary;
      const hasChanged = statuses.get(id) !== status;
      statuses.set(id, status);
      if (hasChanged) this.status({ fill: FILL[status], shape: 'dot', text: `${id}: ${status}` });
      if (hasChanged || !config.onlyChanges) this.send({ topic: id, payload: summary, structure: id });
    });
  });
}
