import type { Notice } from '../../../streams/alerts/delivery.js';

const ELLIPSIS = '…';
const graphemes = new Intl.Segmenter();

const EVENT_LABELS: Record<Exclude<Notice['event'], 'opened' | 'test'>, string> = {
  worsened: 'Worse',
  recurred: 'Again',
  reopened: 'Reopened',
  unshelved: 'No longer shelved',
  reminder: 'Still unacknowledged',
  escalated: 'Escalated',
  acknowledged: 'Acknowledged',
  shelved: 'Shelved',
  returned: 'Cleared',
  closed: 'Closed',
};

/** A notice as a person reads it. */
export interface Wording {
  headline: string;
  body: string;
  facts: [name: string, value: string][];
}

export function wordingOf(notice: Notice): Wording {
  if (notice.event === 'test') {
    return { headline: 'Spanwatch test', body: `${notice.by} sent this test. It is not an alert.`, facts: [] };
  }
  const { alert, event, by, comment } = notice;
  const label = event === 'opened' ? '' : `${EVENT_LABELS[event]}: `;
  const signature = by ? `${label.replace(': ', '')} by ${by}${comment ? `: ${comment}` : '.'}\n\n` : '';
  return {
    headline: `${label}[${alert.severity}] ${alert.structure}: ${alert.title}`,
    body: signature + alert.text,
    facts: [
      ['Since', new Date(alert.atMs).toISOString()],
      ['State', alert.state],
      ['Alert', alert.id],
    ],
  };
}

/**
 * Encodes text, cut between whole characters to fit `limit` bytes of UTF-8. Receivers count bytes, code points or
 * UTF-16 units, and bytes are the most of those.
 */
export function fit(text: string, limit: number, encode: (text: string) => string = String): string {
  if (Buffer.byteLength(encode(text)) <= limit) return encode(text);
  let kept = '';
  let room = limit - Buffer.byteLength(ELLIPSIS);
  for (const { segment } of graphemes.segment(text)) {
    room -= Buffer.byteLength(encode(segment));
    if (room < 0) break;
    kept += encode(segment);
  }
  return kept + ELLIPSIS;
}
