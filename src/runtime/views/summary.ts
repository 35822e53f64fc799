import { SEVERITIES, type Severity } from '../../../streams/model/settings/alerts.js';
import { combineStatus, type Status } from '../../../streams/model/status.js';
import type { Brief } from '../stages.js';
import type { Views } from './index.js';

/** A row of the fleet list. */
export interface StructureSummary {
  id: string;
  name?: string;
  simulated: boolean;
  status: Status;
  /** Why `status` is unknown. */
  reason?: string;
  openAlerts: number;
  unacknowledgedAlerts: number;
  worstSeverity?: Severity;
  /** The event time of the newest strain or pass. */
  lastDataMs?: number;
  /** How long a logger may send nothing. */
  silentAfterS: number;
  lifeUsed?: number;
  briefs: { strain?: Brief; deflection?: Brief };
}

export function summaryOf({ book, status, alerts }: Views, id: string): StructureSummary {
  const strain = status.record(id, 'strain')?.brief;
  const deflection = status.record(id, 'deflection')?.brief;
  const briefs = [strain, deflection].filter((brief) => brief !== undefined);
  const open = alerts.open(id);
  // Until a person closes it, an alert of damage stands, whatever the data has shown since.
  const damaged = open.some(({ kind }) => kind === 'crack' || kind === 'deflection' || kind === 'sag');
  const combined = damaged ? 'change' : combineStatus(briefs.map((brief) => brief.status));
  const dataTimes = briefs.flatMap(({ lastDataMs }) => lastDataMs ?? []);
  const { name, simulated, silentAfterS } = book.inForce(id).settings;
  return {
    id,
    name,
    simulated,
    status: combined,
    reason: combined === 'unknown' ? briefs.find((brief) => brief.status === 'unknown')?.reason : undefined,
    openAlerts: open.filter(({ state }) => state !== 'suppressed').length,
    unacknowledgedAlerts: open.filter(({ state }) => state.endsWith('unacknowledged')).length,
    worstSeverity: SEVERITIES.findLast((severity) => open.some((alert) => alert.severity === severity)),
    lastDataMs: dataTimes.length > 0 ? Math.max(...dataTimes) : undefined,
    silentAfterS,
    lifeUsed: strain?.lifeUsed,
    briefs: { strain, deflection },
  };
}
