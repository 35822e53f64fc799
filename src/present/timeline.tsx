import type { VNode } from 'preact';
import type { TimelineEntry } from '../../streams/alerts/alert.js';
import { instant } from './format.js';

const EVENTS: Record<TimelineEntry['event'], string> = {
  opened: 'Opened',
  worsened: 'Worsened',
  recurred: 'Seen again',
  reopened: 'Reopened',
  escalated: 'Escalated',
  acknowledged: 'Acknowledged',
  shelved: 'Shelved',
  unshelved: 'Unshelved',
  returned: 'Cleared',
  ended: 'No longer seen in the data',
  suppressed: 'Covered by another alert',
  'out-of-service': 'Held for maintenance',
  closed: 'Closed',
};

export function Timeline({ entries }: { entries: TimelineEntry[] }): VNode {
  return (
    <ol class="timeline">
      {entries.map(({ event, atMs, by, comment }) => (
        <li key={`${event} ${atMs}`}>
          <strong>
            {EVENTS[event]}
            {by && ` by ${by}`}
          </strong>{' '}
          <span class="muted">{instant(atMs)}</span>
          {comment && <p>{comment}</p>}
        </li>
      ))}
    </ol>
  );
}
