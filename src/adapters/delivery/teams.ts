import type { TargetOf } from '../../../streams/alerts/target.js';
import type { Parcel } from '../../runtime/lane.js';
import type { Post } from './http.js';
import { fit, wordingOf } from './wording.js';

/** Together these keep a card under Teams' 28 KB, even if JSON escapes every byte to six. */
const HEADLINE_LIMIT = 500;
const BODY_LIMIT = 3500;
const PACE_MS = 250;

export function teamsPost({ url }: TargetOf<'teams'>, { notice }: Parcel): Post {
  const { headline, body, facts } = wordingOf(notice);
  const urgent = notice.alert?.open && notice.alert.severity === 'critical';
  const card = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.4',
    body: [
      literal(fit(headline, HEADLINE_LIMIT), { weight: 'Bolder', color: urgent ? 'Attention' : 'Default' }),
      literal(fit(body, BODY_LIMIT)),
      { type: 'FactSet', facts: facts.map(([title, value]) => ({ title, value })) },
    ],
  };
  const message = {
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content: card }],
  };
  return { url, body: JSON.stringify(message), paceMs: PACE_MS };
}

/** A TextRun, unlike a TextBlock, is not read as Markdown. */
function literal(text: string, style: object = {}): object {
  return { type: 'RichTextBlock', inlines: [{ type: 'TextRun', text, ...style }] };
}
