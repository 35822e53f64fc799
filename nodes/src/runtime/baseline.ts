import { structurePath } from './client';
import type { ConnectedDef } from './connection';
import type { Request, Result } from './request-node';

interface BaselineDef extends ConnectedDef {
  action: 'close' | 'open' | 'extend' | 'redo';
  of: 'strain' | 'deflection';
  gauge: string;
}

const DONE = { close: 'closed', open: 'learning until closed', extend: 'extended', redo: 'learning anew' };

export async function controlBaseline({ client, config, msg, structure }: Request<BaselineDef>): Promise<Result> {
  const { action, of } = config;
  const body = {
    action,
    of,
    comment: msg.comment,
    ...(action === 'extend' && { from: msg.from, to: msg.to }),
    ...(action === 'redo' && { channel: config.gauge || msg.gauge }),
  };
  const payload = await client.request('POST', `${structurePath(structure)}/baseline`, body);
  return { output: { payload, structure }, status: `${structure}: ${DONE[action]}` };
}
