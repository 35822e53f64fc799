import { craneDuty, fatigueTotals } from '../../../streams/model/measurements/fatigue.js';
import { alertAnnotations, type Board, gaugeVariable, structureVariable } from '../board.js';
import { newestRows, overTime } from '../influxql.js';
import { colouredFrom, FULL_WIDTH, lines, rows } from '../panels.js';

/** Totals are stored every 10 minutes. */
const TOTALS_STEP = '20m';

function totals(chart: Parameters<typeof lines>[0]): ReturnType<typeof lines> {
  return lines(chart).interval(TOTALS_STEP).min(0);
}

export const fatigue: Board = {
  id: 'fatigue',
  title: 'fatigue',
  source: 'influxdb',
  from: 'now-30d',
  variables: [structureVariable(), gaugeVariable(fatigueTotals)],
  annotations: alertAnnotations(),
  panels: [
    rows({
      title: 'Life at each gauge',
      description: 'A gauge with no detail category has cycles but no life.',
      query: newestRows(fatigueTotals, {
        lifeUsed: 'Life used',
        remainingYears: 'Remaining',
        equivalentRangeMpa: 'Equivalent range',
        cycles: 'Cycles',
      }),
      units: { 'Life used': 'share', Remaining: 'years', 'Equivalent range': 'mpa' },
      worstFirst: 'Life used',
    })
      .overrideByName('Life used', colouredFrom(1, 'red'))
      .span(FULL_WIDTH),
    totals({
      title: 'Measured damage',
      description: "Miner's sum of the cycles counted, without earlier use or the estimate for gaps.",
      query: overTime(fatigueTotals, 'last', { damage: 'damage' }),
      unit: 'share',
    }),
    totals({
      title: 'Cycles',
      description: 'Rainflow cycles above the gate, since monitoring began.',
      query: overTime(fatigueTotals, 'last', { cycles: 'cycles' }),
      unit: 'count',
    }),
    totals({
      title: 'Crane lifts',
      description: 'Since monitoring began.',
      query: overTime(craneDuty, 'last', { lifts: 'Lifts', overloads: 'Overloads' }),
      unit: 'count',
    }),
    totals({
      title: 'Crane duty',
      description: 'The share of the design working period used, and the load spectrum factor.',
      query: overTime(craneDuty, 'last', { periodUsed: 'Working period used', spectrumFactor: 'Spectrum factor' }),
      unit: 'share',
    }),
  ],
};
