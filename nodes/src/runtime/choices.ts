import type { NodeAPI } from 'node-red';
import { type Client, structurePath } from './client';
import { clientOf } from './connection';

interface Choice {
  value: string;
  label: string;
}

/** Lets the editor's forms list structures, or one structure's gauges, without the token reaching the browser. */
export function registerChoices(RED: NodeAPI): void {
  RED.httpAdmin.get(
    '/spanwatch/:connection/choices',
    RED.auth.needsPermission('flows.read'),
    async (request, response) => {
      const client = clientOf(RED, String(request.params.connection));
      const { structure } = request.query;
      try {
        if (!client) throw new Error('Deploy a connection with its URL and token, and its structures are listed here.');
        response.json({ choices: await (structure ? gauges(client, structure) : structures(client)) });
      } catch (error) {
        response.json({ choices: [], problem: (error as Error).message });
      }
    },
  );
}

async function structures(client: Client): Promise<Choice[]> {
  const reply = await client.request<{ structures: { id: string; name?: string }[] }>('GET', '/structures');
  return reply.structures.map(({ id, name }) => ({ value: id, label: name ? `${name} (${id})` : id }));
}

async function gauges(client: Client, structure: unknown): Promise<Choice[]> {
  const reply = await client.request<{ channels: { name: string }[] }>('GET', structurePath(structure));
  return reply.channels.map(({ name }) => ({ value: name, label: name }));
}
