import { isDeepStrictEqual } from 'node:util';
import { structurePath } from './client';
import type { ConnectedDef } from './connection';
import type { Request, Result } from './request-node';

interface ThresholdsDef extends ConnectedDef {
  action: 'get' | 'preview' | 'set' | 'rollback';
  /** A dotted path such as `crack.accuracy`. When it is empty, the payload is all settings, or a patch of them. */
  setting: string;
  gauge: string;
}

interface InForce {
  revision: number;
  settings: object;
}

interface Preview {
  rows: number;
  current: unknown[];
  proposed: unknown[];
  notPreviewed: string[];
}

export async function tuneThresholds({ client, config, msg, structure }: Request<ThresholdsDef>): Promise<Result> {
  const route = `${structurePath(structure)}/settings`;
  const shared = config.setting ? config.setting.split('.') : [];
  const gauge = config.gauge || msg.gauge;
  const own = gauge ? ['gauges', String(gauge), ...shared] : shared;
  const valueIn = (settings: object): unknown =>
    valueAt(settings, own) ?? (config.setting ? valueAt(settings, shared) : undefined) ?? null;
  const result = ({ revision, settings }: InForce): Result => {
    const payload = valueIn(settings);
    const value = config.setting ? `${payload === null ? 'not set' : JSON.stringify(payload)}, ` : '';
    return { output: { payload, revision, structure }, status: `${value}revision ${revision}` };
  };
  const { payload, comment } = msg;

  if (config.action === 'get') return result(await client.request('GET', route));
  if (payload === undefined)
    throw new Error(`Set msg.payload to the ${config.action === 'rollback' ? 'revision' : 'new value'}.`);
  if (config.action === 'rollback')
    return result(await client.request('POST', `${route}/rollback`, { revision: payload, comment }));

  const patch = own.reduceRight<unknown>((value, key) => ({ [key]: value }), payload);
  if (config.action === 'preview') {
    const preview = await client.request<Preview>('POST', `${route}/preview`, { patch });
    return { output: { payload: preview, proposed: payload, structure }, status: describePreview(preview) };
  }
  // A slider echoes the value that it is shown. Writing that would pin a default, and log a change that nobody made.
  const inForce = await client.request<InForce>('GET', route);
  if (payload !== null && isDeepStrictEqual(valueIn(inForce.settings), payload)) return result(inForce);
  return result(await client.request('PATCH', route, { patch, comment }));
}

function describePreview({ rows, current, proposed, notPreviewed }: Preview): string {
  if (notPreviewed.length > 0) return `cannot preview ${notPreviewed.join(', ')}`;
  return rows === 0 ? 'no history to preview on' : `alerts: ${current.length} as set, ${proposed.length} as proposed`;
}

function valueAt(settings: object, path: string[]): unknown {
  return path.reduce<unknown>(
    (value, key) => (Object.hasOwn(Object(value), key) ? Reflect.get(Object(value), key) : undefined),
    settings,
  );
}
