import { STRUCTURE_TAG } from '../../../src/adapters/influx/points.js';
import { crackScore } from '../../../streams/model/measurements/crack.js';
import { deflectionPass } from '../../../streams/model/measurements/deflection.js';
import { craneDuty, fatigueTotals } from '../../../streams/model/measurements/fatigue.js';
import { alertChange, openAlerts, strainSummary } from '../../../streams/model/measurements/service.js';
import { alertAnnotations, anyOf, type Board, structureVariable, uidOf } from '../board.js';
import { acrossGauges, newestRows, overTime } from '../influxql.js';
import { colouredFrom, dots, FULL_WIDTH, rows, TIME_COLUMN } from '../panels.js';

/** A table whose structures link to another dashboard. */
function linkedRows(to: string, table: Parameters<typeof rows>[0]): ReturnType<typeof rows> {
  const url = `/d/${uidOf(to)}?var-${STRUCTURE_TAG}=\${__value.raw}&\${influxdb:queryparam}`;
  return rows(table).overrideByName(STRUCTURE_TAG, [{ id: 'links', value: [{ title: 'Open', url }] }]);
}

export const fleet: Board = {
  id: 'fleet',
  title: 'fleet',
  source: 'influxdb',
  from: 'now-7d',
  variables: [anyOf(structureVariable())],
  annotations: alertAnnotations(),
  panels: [
    linkedRows('structure', {
      title: 'Open alerts',
      description:
        'Structures that have ever had an alert. None open does not mean safe: see when each was last judged.',
      query: newestRows(openAlerts, { structural: 'Structural', maintenance: 'Sensors and links' }),
      worstFirst: 'Structural',
    })
      .overrideByName('Structural', colouredFrom(1, 'red'))
      .overrideByName('Sensors and links', colouredFrom(1, 'orange')),
    linkedRows('structure', {
      title: 'Newest strain data',
      description: 'Longest silent first, whatever the time range.',
      query: acrossGauges(strainSummary, 'last', 'samples', 'Readings a minute, of one gauge'),
      worstFirst: TIME_COLUMN,
    }),
    linkedRows('structure', {
      title: 'Crack score, when last judged',
      description: 'The gauge with the highest pair accuracy. A structure that is not listed has never been judged.',
      query: acrossGauges(crackScore, 'max', 'accuracy', 'Pair accuracy'),
      units: { 'Pair accuracy': 'share' },
      worstFirst: 'Pair accuracy',
    }),
    linkedRows('deflection', {
      title: 'Newest judged pass',
      description: 'The largest local defect and the sag, against the baseline.',
      query: newestRows(deflectionPass, { defectMm: 'Defect', sagMm: 'Sag' }),
      units: { Defect: 'mm', Sag: 'mm' },
      worstFirst: 'Defect',
    }),
    linkedRows('fatigue', {
      title: 'Fatigue life used',
      description: 'At the worst gauge that has a detail category.',
      query: acrossGauges(fatigueTotals, 'max', 'lifeUsed', 'Life used'),
      units: { 'Life used': 'share' },
      worstFirst: 'Life used',
    }).overrideByName('Life used', colouredFrom(1, 'red')),
    linkedRows('fatigue', {
      title: 'Crane duty',
      description: 'The design working period needs the classes of the crane.',
      query: newestRows(craneDuty, { periodUsed: 'Working period used', lifts: 'Lifts', overloads: 'Overloads' }),
      units: { 'Working period used': 'share' },
      worstFirst: 'Working period used',
    }).overrideByName('Overloads', colouredFrom(1, 'red')),
    dots({
      title: 'Alerts opened',
      description: 'By kind. Alerts of one kind that open at the same instant on one structure count once.',
      query: overTime(alertChange, 'sum', { open: 'opened' }),
      unit: 'count',
    })
      .min(0)
      .span(FULL_WIDTH),
  ],
};
