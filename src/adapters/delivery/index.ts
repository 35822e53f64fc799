import type { Target } from '../../../streams/alerts/target.js';
import type { Parcel, Reply } from '../../runtime/lane.js';
import { alertmanagerPost } from './alertmanager.js';
import { sendEmail } from './email.js';
import { genericPost } from './generic.js';
import { type Post, post } from './http.js';
import { pagerDutyPosts } from './pagerduty.js';
import { slackPost } from './slack.js';
import { teamsPost } from './teams.js';

/** Makes one attempt to deliver a notice, in the target's format. */
export async function send(target: Target, parcel: Parcel, signal: AbortSignal): Promise<Reply> {
  try {
    return await (target.format === 'email'
      ? sendEmail(target, parcel, signal)
      : postInTurn(postsFor(target, parcel), signal));
  } catch (error) {
    return { outcome: 'failed', detail: signal.aborted ? 'no answer in time' : codeOf(error) };
  }
}

async function postInTurn([first, ...rest]: Post[], signal: AbortSignal): Promise<Reply> {
  const reply = await post(first, signal);
  return reply.outcome === 'delivered' && rest.length > 0 ? postInTurn(rest, signal) : reply;
}

function postsFor(target: Exclude<Target, { format: 'email' }>, parcel: Parcel): Post[] {
  switch (target.format) {
    case 'generic':
      return [genericPost(target, parcel)];
    case 'slack':
      return [slackPost(target, parcel)];
    case 'teams':
      return [teamsPost(target, parcel)];
    case 'pagerduty':
      return pagerDutyPosts(target, parcel);
    case 'alertmanager':
      return [alertmanagerPost(target, parcel)];
  }
}

/** Codes only: an error's message can quote the URL, or a server's echo of the password. */
function codeOf(error: unknown): string {
  const { code, responseCode } = error as { code?: string; responseCode?: number };
  return [code ?? 'the request could not be made', responseCode].filter(Boolean).join(' ');
}
