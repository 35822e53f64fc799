import { deriveId } from '../model/ids.js';
import { point } from '../model/measurements/define.js';
import { alertChange, openAlerts } from '../model/measurements/service.js';
import type { StructureSettings } from '../model/settings/index.js';
import { listNames } from '../model/text.js';
import { CATEGORIES, type PageEvent } from './alert.js';
import { describeFinding } from './describe.js';
import { pageIsDue } from './lifecycle.js';
import { enqueue, waitingFor } from './outbox.js';
import type { FollowUp, Step, Tracked } from './state.js';
import { routeTakes } from './target.js';

const RENEWING: readonly PageEvent[] = ['worsened', 'recurred', 'reopened', 'unshelved'];

/** Ends a step: emits each changed alert once, and queues what its targets must hear. */
export function publish(step: Step, ticked: boolean): void {
  const pages = new Map<Tracked, PageEvent>();
  for (const tracked of step.state.open.values()) {
    if (!tracked.owed || !pageIsDue(step, tracked, ticked)) continue;
    pages.set(tracked, tracked.owed);
    if (RENEWING.includes(tracked.owed)) tracked.alert.renewals++;
    step.changed.add(tracked);
    delete tracked.owed;
    delete tracked.timers.onDelay;
    delete tracked.timers.reminder;
  }
  for (const tracked of step.changed) emitAlert(step, tracked);
  for (const [tracked, event] of pages) page(step, tracked, event);
  for (const [tracked, followUp] of step.followUps) tellInformed(step, tracked, followUp);
  if (!ticked) return;
  tellNewTargets(step);
  chartCounts(step);
}

/** Openings are at sample time and closings at wall time, so their rows cannot tell a dashboard what is open now. */
function chartCounts({ state, emit }: Step): void {
  const counts = { structural: 0, maintenance: 0 };
  for (const { alert } of state.open.values()) counts[alert.category]++;
  if (CATEGORIES.every((category) => counts[category] === (state.chartedCounts?.[category] ?? 0))) return;
  state.chartedCounts = counts;
  emit({ type: 'point', point: point(openAlerts, state.nowMs, { ...counts }) });
}

function emitAlert({ state, emit }: Step, tracked: Tracked): void {
  const { alert } = tracked;
  alert.revision = ++state.alertRevision;
  alert.title = describeFinding(alert.finding, state.settings).title;
  alert.text = textOf(tracked, state.settings);
  emit({ type: 'alert', alert: structuredClone(alert) });
  if (tracked.chartedOpen === alert.open) return;
  tracked.chartedOpen = alert.open;
  const atMs = alert.timeline.at(-1)?.atMs ?? alert.atMs;
  emit({
    type: 'point',
    point: point(alertChange, alert.open ? alert.updatedMs : atMs, { open: Number(alert.open) }, alert.kind),
  });
}

function textOf({ alert, covers, worst }: Tracked, settings: StructureSettings): string {
  const structural = alert.category === 'structural';
  const repeated = alert.occurrences > 1;
  const sentences = [
    describeFinding(alert.finding, settings).text,
    alert.kind === 'sensor-fault' &&
      covers.length > 0 &&
      `${listNames(covers)} failed in the same way at the same time, so look first for a shared logger, supply or cable.`,
    repeated && `It has happened ${alert.occurrences} times.`,
    repeated && structural && `The worst: ${describeFinding(worst, settings).title}.`,
    !alert.active &&
      structural &&
      alert.open &&
      'The latest data does not show it; the alert stays open until a person closes it.',
  ];
  return sentences.filter(Boolean).join(' ');
}

function page(step: Step, tracked: Tracked, event: PageEvent): void {
  for (const route of step.routes()) {
    const informed = tracked.told.includes(route.id);
    if (!informed && !routeTakes(route, tracked.alert)) continue;
    // A receiver that is down needs no pile of reminders when it comes back.
    if (event === 'reminder' && waitingFor(step.state, route.id, tracked.alert.id).length > 0) continue;
    notify(step, tracked, route.id, {
      event: informed || event === 'escalated' || event === 'reopened' ? event : 'opened',
    });
  }
}

function tellInformed(step: Step, tracked: Tracked, followUp: FollowUp): void {
  for (const { id } of step.routes()) if (tracked.told.includes(id)) notify(step, tracked, id, followUp);
  if (!tracked.alert.open) tracked.told = [];
}

/** A target that is added, enabled or rerouted gets the alerts that nobody has taken up yet. */
function tellNewTargets(step: Step): void {
  for (const tracked of step.state.open.values()) {
    if (tracked.alert.state !== 'unacknowledged' || tracked.owed) continue;
    for (const route of step.routes()) {
      if (tracked.told.includes(route.id) || !routeTakes(route, tracked.alert)) continue;
      notify(step, tracked, route.id, { event: 'opened' });
    }
  }
}

function notify(step: Step, tracked: Tracked, target: string, news: FollowUp | { event: PageEvent }): void {
  const { timeline: _timeline, ...alert } = tracked.alert;
  const first = !tracked.told.includes(target);
  if (first) tracked.told.push(target);
  // A replay meets a newly added target earlier than the first run did, so a first notice's id leaves out the revision.
  const occasion = first ? ['first', tracked.reopenings] : [news.event, alert.revision];
  enqueue(step, deriveId(alert.id, target, ...occasion), target, { ...news, alert: structuredClone(alert) });
}
