import type { Alert } from '../../../streams/alerts/alert.js';
import { crackScore } from '../../../streams/model/measurements/crack.js';
import type { CrackEvidence } from '../../../streams/strain/crack/report.js';
import { duration, instant } from '../../present/format.js';
import { isStale } from '../../present/freshness.js';
import type { ReportContent } from '../../report/content.js';
import { renderReport } from '../../report/render.js';
import type { Service } from '../../runtime/service.js';
import { pictureOf } from './picture.js';
import { structureParams as params, type Routes } from './routes.js';
import { type StructureDetail, structureDetail } from './structures.js';

const TREND_STEPS = 300;
const STALE = {
  status: 'unknown',
  reason: 'The latest data showed no change, but it is too old to speak for the present.',
} as const;

export const reportRoutes: Routes = (api, service) => {
  api.get(
    '/structures/:id/report',
    { config: { access: 'view' }, schema: { summary: 'A printable report for an inspector', params } },
    async ({ params: { id } }, reply) => {
      const html = renderReport(await gatherReport(service, id));
      return reply.type('text/html; charset=utf-8').send(Buffer.from(html));
    },
  );
};

async function gatherReport(service: Service, id: string): Promise<ReportContent> {
  const { desk, views } = service;
  const detail = await structureDetail(service, id);
  const { settings, status, reason, channels, strain, deflection, lastDataMs = 0 } = detail;
  const alerts = views.alerts
    .all()
    .filter(({ structure }) => structure === id)
    .sort((a, b) => a.atMs - b.atMs);
  const [evidence, picture, trends] = await Promise.all([
    desk.document<CrackEvidence | null>(id, 'strain', 'evidence'),
    pictureOf(service, id),
    crackTrends(service, detail, alerts),
  ]);
  const madeMs = Date.now();
  const firstMs = Math.min(strain?.firstSampleMs ?? lastDataMs, deflection?.sagTrend[0]?.timeMs ?? lastDataMs);
  const baseline = strain?.crack.baseline;
  return {
    structure: id,
    settings,
    madeMs,
    ...(status === 'no-change' && isStale(detail, madeMs) ? STALE : { status, reason }),
    period: `${instant(firstMs)} to ${instant(lastDataMs)} (${duration(lastDataMs - firstMs)})`,
    baselinePeriod: baseline?.fromMs == null ? undefined : `${instant(baseline.fromMs)} to ${instant(baseline.toMs)}`,
    dated: true,
    findings: alerts.map((alert) => {
      const { finding, title, text, atMs } = alert;
      const shownByLatestPass =
        'positionM' in finding && finding.active && finding.updatedMs === deflection?.curves?.timeMs;
      return {
        finding,
        title,
        text,
        alert,
        when: instant(atMs),
        curves: shownByLatestPass ? deflection.curves : undefined,
      };
    }),
    strain: strain && { ...strain, channels },
    evidence: evidence ?? undefined,
    trends,
    deflection,
    picture,
    audit: views.audit.all().filter(({ structure }) => structure === id),
    notes: [],
  };
}

async function crackTrends(
  { history }: Service,
  { id: structure, strain }: StructureDetail,
  alerts: Alert[],
): Promise<ReportContent['trends']> {
  const trends: ReportContent['trends'] = new Map();
  const { firstSampleMs: fromMs, lastSampleMs } = strain ?? {};
  if (!history || fromMs === undefined || lastSampleMs === undefined) return trends;
  const period = { fromMs: Math.floor(fromMs), toMs: Math.ceil(lastSampleMs) + 1 };
  const stepMs = Math.ceil((period.toMs - period.fromMs) / TREND_STEPS);
  for (const tag of new Set(alerts.flatMap(({ finding }) => (finding.kind === 'crack' ? finding.channel : [])))) {
    // With the history store down, a report without this one plot is better than none.
    const rows = await history
      .query({ structure, measurement: crackScore.name, tag, ...period, stepMs })
      .catch(() => []);
    trends.set(
      tag,
      rows.map(({ timeMs, fields }) => [timeMs, fields.change]),
    );
  }
  return trends;
}
