import type { TargetOf } from '../../../streams/alerts/target.js';
import type { Parcel, Reply } from '../../runtime/lane.js';
import { fit, wordingOf } from './wording.js';

const SUBJECT_LIMIT = 250;

export async function sendEmail(
  target: TargetOf<'email'>,
  { id, notice }: Parcel,
  signal: AbortSignal,
): Promise<Reply> {
  const { host, port, security, user, secret, from, to } = target;
  const { headline, body, facts } = wordingOf(notice);
  const { createTransport } = await import('nodemailer');
  const transport = createTransport({
    host,
    port,
    secure: security === 'tls',
    requireTLS: security === 'starttls',
    ignoreTLS: security === 'none',
    auth: user ? { user, pass: secret } : undefined,
  });
  const domain = from.slice(from.lastIndexOf('@'));
  const { rejected } = await transport.sendMail({
    from,
    to,
    // The same id on a retry lets a mailbox drop the copy, and the reference threads an alert's messages.
    messageId: `<${id}${domain}>`,
    references: notice.alert && `<${notice.alert.id}${domain}>`,
    headers: { 'Auto-Submitted': 'auto-generated' },
    subject: fit(headline, SUBJECT_LIMIT),
    text: [headline, '', body, '', ...facts.map(([name, value]) => `${name}: ${value}`)].join('\n'),
    signal,
  });
  return {
    outcome: 'delivered',
    detail: rejected?.length ? `accepted, except for ${rejected.join(', ')}` : 'accepted',
  };
}
