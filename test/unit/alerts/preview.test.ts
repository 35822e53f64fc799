import { expect, test } from 'vitest';
import { notPreviewed, PREVIEW_RULES, previewAlerts } from '../../../streams/alerts/preview.js';
import { structureSettings } from '../../../streams/model/settings/index.js';

function preview(kind: string, patch: object, rows: Record<string, number>[]) {
  const rule = PREVIEW_RULES.find((candidate) => candidate.kind === kind);
  const points = rows.map((fields, timeMs) => ({ measurement: rule.measurement.name, timeMs, fields }));
  expect(notPreviewed(patch)).toEqual([]);
  return previewAlerts(rule, points, structureSettings.parse(patch));
}

test.each([
  ['crack', { crack: { accuracy: 0.8 } }, [{ accuracy: 0.75 }, { accuracy: 0.8 }]],
  ['fatigue-life', { fatigue: { lifeLimit: 0.5 } }, [{ lifeUsed: 0.4 }, { lifeUsed: 0.6 }]],
  [
    'sag',
    { deflection: { sagLimitMm: 3 } },
    [
      { sagMm: -2, sagLimitMm: 1 },
      { sagMm: -4, sagLimitMm: 6 },
    ],
  ],
  [
    'deflection',
    { deflection: { smallestDefectMm: 0.05 } },
    [
      { peakResidualMm: 0.08, defectMm: 0, detectableMm: 0.12 },
      { peakResidualMm: 0.3, defectMm: 0.3, detectableMm: 0.12 },
    ],
  ],
])('a proposed %s limit would have been passed by the second row only', (kind, patch, rows) => {
  expect(preview(kind, patch, rows)).toMatchObject([{ kind, atMs: 1, occurrences: 1 }]);
});

test('a limit above a stored defect would have raised nothing', () => {
  const rows = [{ peakResidualMm: 0.3, defectMm: 0.3, detectableMm: 0.12 }];
  expect(preview('deflection', { deflection: { smallestDefectMm: 0.5 } }, rows)).toEqual([]);
});
