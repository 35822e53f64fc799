import type { TargetOf } from '../../../streams/alerts/target.js';
import type { Parcel } from '../../runtime/lane.js';
import type { Post } from './http.js';
import { fit, wordingOf } from './wording.js';

const SECTION_LIMIT = 3000;
const HEADER_LIMIT = 150;
const PACE_MS = 1000;

export function slackPost({ url }: TargetOf<'slack'>, { notice }: Parcel): Post {
  const { headline, body, facts } = wordingOf(notice);
  const details = facts.map(([name, value]) => plainText(`${name}: ${value}`, SECTION_LIMIT));
  const blocks = [
    { type: 'header', text: plainText(headline, HEADER_LIMIT) },
    { type: 'section', text: plainText(body, SECTION_LIMIT) },
    ...(details.length > 0 ? [{ type: 'context', elements: details }] : []),
  ];
  const message = { text: fit(headline, SECTION_LIMIT, escapeControls), mrkdwn: false, blocks };
  return { url, body: JSON.stringify(message), finalOn400: true, paceMs: PACE_MS };
}

function plainText(text: string, limit: number): object {
  return { type: 'plain_text', text: fit(text, limit, escapeControls), emoji: false };
}

/** Otherwise a gauge named `<!channel>` would ring everyone. */
function escapeControls(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
