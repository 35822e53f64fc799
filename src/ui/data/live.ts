import { computed, signal } from '@preact/signals';
import { io, type Socket } from 'socket.io-client';
import type { Alert } from '../../../streams/alerts/alert.js';
import type { ServerEvents } from '../../api/socket-events.js';
import { SEVERITY_STANDINGS } from '../../present/badge.js';
import { byUrgency } from '../../present/gauges.js';
import type { Grant } from '../../runtime/settings-book.js';
import type { StructureSummary } from '../../runtime/views/summary.js';
import { call } from './api.js';
import { news, type Resource, watch } from './resource.js';
import { signOut } from './session.js';

/** The fleet is redrawn once a beat, however many structures report within it. */
const BEAT_MS = 1000;

export const nowMs = signal(Date.now());
export const connection = signal<{ state: 'connecting' | 'live' | 'lost'; sinceMs: number }>({
  state: 'connecting',
  sinceMs: Date.now(),
});
export const grant = signal<Grant>();
export const fleet = signal<Resource<Map<string, StructureSummary>>>({});
export const alerts = signal<Resource<Alert[]>>({});

export const openAlerts = computed(() => alerts.value.value ?? []);
export const mayOperate = computed(() => grant.value?.role === 'admin' || grant.value?.role === 'operator');

function needsAcknowledging({ state }: Alert): boolean {
  return state.endsWith('unacknowledged');
}

/** Follows the service until the returned function is called. */
export function connect(token: string): () => void {
  const socket: Socket<ServerEvents> = io({ auth: { token }, path: new URL('socket.io', location.href).pathname });
  /** Summaries pushed since the last beat. They wait while a list is being fetched, since it may be older. */
  const pushed = new Map<string, StructureSummary>();
  let listing = false;

  const listFleet = async (): Promise<Map<string, StructureSummary>> => {
    listing = true;
    pushed.clear();
    const { structures } = await call<{ structures: StructureSummary[] }>('GET', '/structures').finally(() => {
      listing = false;
    });
    return new Map(structures.map((summary) => [summary.id, summary]));
  };
  const beat = setInterval(() => {
    nowMs.value = Date.now();
    if (socket.connected) news.next('beat');
    const { value, error } = fleet.value;
    if (listing || !value || pushed.size === 0) return;
    fleet.value = { value: new Map([...value, ...pushed]), error };
    pushed.clear();
  }, BEAT_MS);

  const enter = (state: 'live' | 'lost'): void => {
    if (connection.value.state !== state) connection.value = { state, sinceMs: Date.now() };
  };
  const lose = (): void => (socket.active ? enter('lost') : signOut('The service does not accept that token here.'));
  socket.on('disconnect', lose).on('connect_error', lose);
  socket.on('ready', () => {
    enter('live');
    news.next('everything');
  });
  socket.on('alert', () => news.next('alerts'));
  socket.on('status', (summary) => {
    pushed.set(summary.id, summary);
    news.next(`structure ${summary.id}`);
  });

  const stops = [
    watch(listFleet, {}, (change) => {
      fleet.value = { ...fleet.peek(), ...change };
    }),
    watch(listOpenAlerts, { on: 'alerts', everyMs: 500 }, (change) => {
      alerts.value = { ...alerts.peek(), ...change };
    }),
    watch(
      () => call<Grant>('GET', '/me'),
      {},
      ({ value }) => {
        grant.value = value ?? grant.peek();
      },
    ),
  ];
  return () => {
    socket.off().close();
    clearInterval(beat);
    for (const stop of stops) stop();
    fleet.value = {};
    alerts.value = {};
    grant.value = undefined;
    connection.value = { state: 'connecting', sinceMs: Date.now() };
  };
}

/** The most severe first, and among those the ones that nobody has taken up. */
async function listOpenAlerts(): Promise<Alert[]> {
  const reply = await call<{ alerts: Alert[] }>('GET', '/alerts?open=true');
  return reply.alerts.sort(
    (a, b) =>
      byUrgency(SEVERITY_STANDINGS[a.severity], SEVERITY_STANDINGS[b.severity]) ||
      Number(needsAcknowledging(b)) - Number(needsAcknowledging(a)),
  );
}
