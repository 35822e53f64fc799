import type { Node, NodeAPI, NodeDef } from 'node-red';
import { Client } from './client';

interface Credentials {
  token?: string;
}

interface ConnectionDef extends NodeDef {
  url: string;
}

interface ConnectionNode extends Node<Credentials> {
  client?: Client;
}

/** What the form of every other node has. An empty `structure` means all, or the one that the message names. */
export interface ConnectedDef extends NodeDef {
  connection: string;
  structure: string;
}

export const NO_CONNECTION = 'Choose a Spanwatch connection, and give it an http or https URL and a token.';

export function registerConnection(RED: NodeAPI): void {
  function construct(this: ConnectionNode, config: ConnectionDef): void {
    RED.nodes.createNode(this, config);
    const token = this.credentials.token?.trim();
    const isUsable = token && /^https?:\/\//.test(config.url) && URL.canParse(config.url);
    this.client = isUsable ? new Client(config.url, token) : undefined;
  }
  RED.nodes.registerType<ConnectionNode, ConnectionDef, object, Credentials>('spanwatch-connection', construct, {
    credentials: { token: { type: 'password' } },
  });
}

/** Undefined unless the connection is deployed and complete. */
export function clientOf(RED: NodeAPI, connectionId: string): Client | undefined {
  const node = RED.nodes.getNode(connectionId) as ConnectionNode | null;
  return node?.type === 'spanwatch-connection' ? node.client : undefined;
}
