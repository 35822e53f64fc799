import { Webhook } from 'standardwebhooks';
import type { TargetOf } from '../../../streams/alerts/target.js';
import type { Parcel } from '../../runtime/lane.js';
import type { Post } from './http.js';

/** The body is the same on every attempt. The signature is new, since receivers refuse old timestamps. */
export function genericPost({ url, secret, authorization }: TargetOf<'generic'>, { id, notice }: Parcel): Post {
  const body = JSON.stringify(
    notice.event === 'test'
      ? { type: 'test', timestamp: new Date(notice.atMs), data: { by: notice.by } }
      : {
          type: `alert.${notice.event}`,
          timestamp: new Date(notice.alert.updatedMs),
          data: { alert: notice.alert, by: notice.by, comment: notice.comment },
        },
  );
  const now = new Date();
  const headers = {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign(id, now, body),
  };
  return { url, body, headers, authorization };
}
