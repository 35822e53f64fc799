import type { Node, NodeAPI, NodeMessage } from 'node-red';
import type { Client } from './client';
import { type ConnectedDef, clientOf, NO_CONNECTION } from './connection';

/** Properties that a flow sets. The service validates them. */
export type Message = NodeMessage & Record<string, unknown>;

export interface Request<Config> {
  client: Client;
  config: Config;
  msg: Message;
  /** The form's structure, or else the message's. */
  structure: unknown;
  /** Tells the flow's author of a fault that the call is still working around. */
  warn(message: string): void;
  /** When a redeploy removed or replaced the node, if one has. */
  closedMs(): number | undefined;
}

export interface Result {
  /** Set on the message before it is passed on. */
  output: Record<string, unknown>;
  /** Shown under the node. */
  status: string;
}

const MAX_WAITING = 1000;

/**
 * A node that turns each message into a call of the API. Calls are made one at a time, so that the last position of a
 * slider is the one that stands. A failure goes to Catch nodes with its message unchanged.
 */
export function registerRequestNode<Config extends ConnectedDef>(
  RED: NodeAPI,
  type: string,
  call: (request: Request<Config>) => Promise<Result>,
): void {
  RED.nodes.registerType(type, function (this: Node, config: Config) {
    RED.nodes.createNode(this, config);
    const client = clientOf(RED, config.connection);
    let queue = Promise.resolve();
    let waiting = 0;
    let closedMs: number | undefined;
    this.on('close', () => {
      closedMs = Date.now();
    });
    const warn = (text: string): void => {
      this.status({ fill: 'red', shape: 'ring', text });
      this.warn(text);
    };
    this.status(client ? {} : { fill: 'red', shape: 'ring', text: NO_CONNECTION });

    this.on('input', (msg: Message, send, done) => {
      const fail = (error: Error): void => {
        this.status({ fill: 'red', shape: 'ring', text: error.message });
        done(error);
      };
      if (!client) return fail(new Error(NO_CONNECTION));
      if (waiting >= MAX_WAITING)
        return fail(new Error(`${MAX_WAITING} messages are waiting for the service already.`));
      waiting++;
      queue = queue
        .then(async () => {
          this.status({ fill: 'blue', shape: 'ring', text: 'waiting for the service' });
          const structure = config.structure || msg.structure;
          const { output, status } = await call({ client, config, msg, structure, warn, closedMs: () => closedMs });
          this.status({ fill: 'green', shape: 'dot', text: status });
          send(Object.assign(msg, output));
          done();
        })
        .catch(fail)
        .finally(() => waiting--);
    });
  });
}
