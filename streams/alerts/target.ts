import { z } from 'zod';
import { InputError } from '../model/input-error.js';
import { ALERT_KINDS, SEVERITIES } from '../model/settings/alerts.js';
import { structureId } from '../model/settings/index.js';
import { type Alert, CATEGORIES } from './alert.js';

const MASK = '********';
const SECRET_FIELDS = ['url', 'secret', 'authorization'];
const SIGNING_SECRET_OR_MASK = /^(whsec_([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?|\*{8})$/;

const routing = z.strictObject({
  structures: z.array(structureId).min(1).optional().describe('Only these structures.'),
  categories: z.array(z.enum(CATEGORIES)).min(1).optional().describe('Only these categories.'),
  kinds: z.array(z.enum(ALERT_KINDS)).min(1).optional().describe('Only these kinds.'),
  severities: z.array(z.enum(SEVERITIES)).min(1).optional().describe('Only these severities.'),
  escalatedOnly: z.boolean().default(false).describe('Only alerts that nobody acknowledged in time.'),
});

const secret = z.string().min(1).max(2000);
const url = z
  .url({ protocol: /^https?$/, abort: true, error: 'use an http or https URL' })
  .max(2000)
  .refine((value) => !new URL(value).username && !new URL(value).password, 'put credentials in "authorization"');
const authorization = secret
  .regex(/^[\x20-\x7e]+$/, 'a header holds only printable ASCII')
  .optional()
  .describe('The value of an Authorization header.');

const common = {
  id: structureId.describe('The name of the target.'),
  enabled: z.boolean().default(true).describe('A disabled target is sent nothing; what it is owed waits.'),
  routing: routing.prefault({}).describe('Which alerts it gets: all, unless narrowed here.'),
};

export const deliveryTarget = z.discriminatedUnion('format', [
  z.strictObject({
    ...common,
    format: z.literal('generic').describe('JSON, signed to Standard Webhooks.'),
    url: url.describe('Where to post.'),
    secret: secret
      .regex(
        SIGNING_SECRET_OR_MASK,
        'use "whsec_" and at least 24 random bytes in base64, as from: echo whsec_$(openssl rand -base64 32)',
      )
      .describe('The signing secret.'),
    authorization,
  }),
  z.strictObject({
    ...common,
    format: z.literal('slack').describe('A Slack incoming webhook.'),
    url: url.describe('The webhook URL.'),
  }),
  z.strictObject({
    ...common,
    format: z.literal('teams').describe('A Teams Workflows webhook.'),
    url: url.describe('The webhook URL.'),
  }),
  z.strictObject({
    ...common,
    format: z.literal('pagerduty').describe('PagerDuty Events v2.'),
    url: url.default('https://events.pagerduty.com/v2/enqueue').describe('The events endpoint.'),
    secret: secret.describe('The integration key.'),
  }),
  z.strictObject({
    ...common,
    format: z.literal('alertmanager').describe('Prometheus Alertmanager.'),
    url: url.describe('Its base URL, without /api/v2/alerts.'),
    authorization,
  }),
  z.strictObject({
    ...common,
    format: z.literal('email').describe('Email over SMTP.'),
    host: z.string().min(1).max(255).describe('The SMTP server.'),
    port: z.int().min(1).max(65_535).default(587).describe('Its port.'),
    security: z
      .enum(['starttls', 'tls', 'none'])
      .default('starttls')
      .describe('Required STARTTLS, TLS from the start, or plain text for a local relay.'),
    user: z.string().min(1).max(255).optional().describe('The login name.'),
    secret: secret.optional().describe('The password.'),
    from: z.email().describe('The sender.'),
    to: z.array(z.email()).min(1).max(50).describe('The recipients.'),
  }),
]);

export type Target = z.output<typeof deliveryTarget>;
export type TargetInput = z.input<typeof deliveryTarget>;
export type TargetOf<Format extends Target['format']> = Extract<Target, { format: Format }>;
/** The part of a target that the alerting stage reads. */
export type Route = Pick<Target, 'id' | 'enabled' | 'routing'>;

/** A target fit for a reply, a log or the audit trail. A webhook's path is often its password, so only the origin shows. */
export function maskTarget(target: Target): Target {
  const masked = { ...target };
  if ('url' in masked) masked.url = `${new URL(masked.url).origin}/${MASK}`;
  if ('secret' in masked && masked.secret) masked.secret = MASK;
  if ('authorization' in masked && masked.authorization) masked.authorization = MASK;
  return masked;
}

/** Lets an admin edit a target as it was shown. A stored secret is never carried over to another server. */
export function restoreSecrets(edited: Target, stored: Target | undefined): Target {
  const fields: Record<string, unknown> = { ...edited };
  const real: Record<string, unknown> = stored && serverOf(stored) === serverOf(edited) ? stored : {};
  const shown: Record<string, unknown> = stored ? maskTarget(stored) : {};
  for (const field of SECRET_FIELDS.filter((name) => String(fields[name]).includes(MASK))) {
    if (real[field] === undefined || fields[field] !== shown[field]) {
      throw new InputError(`${field}: this is masked, and the target or its server is new; give the real value`, field);
    }
    fields[field] = real[field];
  }
  return fields as Target;
}

function serverOf(target: Target): string {
  const address = 'url' in target ? new URL(target.url).origin : `${target.host}:${target.port} ${target.security}`;
  return `${target.format} ${address}`;
}

export function routeTakes({ enabled, routing }: Route, alert: Alert): boolean {
  return (
    enabled &&
    (alert.escalated || !routing.escalatedOnly) &&
    (routing.structures?.includes(alert.structure) ?? true) &&
    (routing.categories?.includes(alert.category) ?? true) &&
    (routing.kinds?.includes(alert.kind) ?? true) &&
    (routing.severities?.includes(alert.severity) ?? true)
  );
}
