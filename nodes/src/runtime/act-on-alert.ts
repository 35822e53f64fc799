import { segment } from './client';
import type { ConnectedDef } from './connection';
import type { Request, Result } from './request-node';

interface AcknowledgeDef extends ConnectedDef {
  action: 'acknowledge' | 'shelve' | 'unshelve' | 'close';
  shelveHours: string;
  comment: string;
}

interface Alert {
  structure: string;
  state: string;
  title: string;
}

const HOUR_S = 3600;

export async function actOnAlert({ client, config, msg }: Request<AcknowledgeDef>): Promise<Result> {
  const { action } = config;
  const route = `/alerts/${segment(msg.alertId, "Set msg.alertId to the alert's id, as the alerts node does.")}`;
  if (config.structure) {
    const { structure } = await client.request<Alert>('GET', route);
    if (structure !== config.structure)
      throw new Error(`The alert is of ${structure}, and this node is for ${config.structure}.`);
  }
  const comment = msg.comment ?? (config.comment || undefined);
  const durationS = action === 'shelve' ? Number(msg.shelveHours ?? config.shelveHours) * HOUR_S : undefined;
  const alert = await client.request<Alert>('POST', `${route}/${action}`, { comment, durationS });
  return { output: { payload: alert }, status: `${alert.state}: ${alert.title}` };
}
