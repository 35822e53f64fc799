import type { AlertSnapshot } from '../../../streams/alerts/delivery.js';
import type { TargetOf } from '../../../streams/alerts/target.js';
import { DAY_MS } from '../../../streams/model/time.js';
import type { Parcel } from '../../runtime/lane.js';
import type { Post } from './http.js';
import { wordingOf } from './wording.js';

/** Alertmanager resolves an alert at its `endsAt`. An outage of ours must not read as an all-clear. */
const FIRING_FOR_MS = 7 * DAY_MS;
const TEST_FIRING_FOR_MS = 300_000;

export function alertmanagerPost({ url, authorization }: TargetOf<'alertmanager'>, parcel: Parcel): Post {
  const endpoint = new URL(url);
  endpoint.pathname = `${endpoint.pathname.replace(/\/$/, '')}/api/v2/alerts`;
  const alerts = parcel.notice.alert ? postable(parcel.notice.alert) : [testAlert(parcel)];
  return { url: endpoint.href, body: JSON.stringify(alerts), authorization, finalOn400: true };
}

/** Labels are an alert's identity there, so a rise in severity starts one alert and must end the other. */
function postable(alert: AlertSnapshot): object[] {
  const { id, structure, kind, category, channel } = alert;
  const nowMs = Date.now();
  return [...alert.formerSeverities, alert.severity].map((severity) => ({
    labels: { alertname: 'Spanwatch', alert_id: id, structure, kind, category, channel, severity },
    annotations: { summary: `${structure}: ${alert.title}`, description: alert.text, state: alert.state },
    // A logger's clock may run ahead, and an alert that starts after it ends is refused.
    startsAt: new Date(Math.min(alert.atMs, nowMs)),
    endsAt: new Date(alert.open && severity === alert.severity ? nowMs + FIRING_FOR_MS : nowMs),
  }));
}

function testAlert({ id, notice }: Parcel): object {
  const { headline, body } = wordingOf(notice);
  return {
    labels: { alertname: 'SpanwatchTest', alert_id: id, severity: 'info' },
    annotations: { summary: headline, description: body },
    startsAt: new Date(),
    endsAt: new Date(Date.now() + TEST_FIRING_FOR_MS),
  };
}
