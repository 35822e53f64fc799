import type { Notice } from '../../../streams/alerts/delivery.js';
import type { TargetOf } from '../../../streams/alerts/target.js';
import type { Parcel } from '../../runtime/lane.js';
import type { Post } from './http.js';
import { fit, wordingOf } from './wording.js';

const SUMMARY_LIMIT = 1024;
/** An integration key takes about 120 events a minute. */
const PACE_MS = 500;

/**
 * A trigger on an acknowledged incident wakes nobody, so each renewal of an alert is an incident of its own. The one
 * before it is resolved only once the new one is accepted.
 */
export function pagerDutyPosts({ url, secret }: TargetOf<'pagerduty'>, { id, notice }: Parcel): Post[] {
  const { alert } = notice;
  const { headline, body } = wordingOf(notice);
  const event = {
    event_action: actionOf(notice),
    dedup_key: alert ? `${alert.id}/${alert.renewals}` : id,
    client: 'Spanwatch',
    payload: {
      summary: fit(headline, SUMMARY_LIMIT),
      source: alert?.structure ?? 'Spanwatch',
      severity: alert?.severity ?? 'info',
      timestamp: alert && new Date(alert.atMs),
      component: alert?.channel,
      group: alert?.category,
      class: alert?.kind,
      custom_details: { text: body, finding: alert?.finding },
    },
  };
  const replaced = alert?.renewals ? [{ event_action: 'resolve', dedup_key: `${alert.id}/${alert.renewals - 1}` }] : [];
  return [event, ...replaced].map((each) => ({
    url,
    body: JSON.stringify({ routing_key: secret, ...each }),
    finalOn400: true,
    paceMs: PACE_MS * (1 + replaced.length),
  }));
}

function actionOf({ event, alert }: Notice): string {
  if (alert && !alert.open) return 'resolve';
  return event === 'acknowledged' || event === 'shelved' ? 'acknowledge' : 'trigger';
}
