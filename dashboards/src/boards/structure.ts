import { crackScore } from '../../../streams/model/measurements/crack.js';
import { strainSummary, temperatureSummary } from '../../../streams/model/measurements/service.js';
import { alertAnnotations, type Board, gaugeVariable, structureVariable } from '../board.js';
import { newestRows, overTime } from '../influxql.js';
import { dots, FULL_WIDTH, lines, rows, TIME_COLUMN } from '../panels.js';

/** Strain is stored about once a minute, so a shorter step would show gaps that are not there. */
const STRAIN_STEP = '2m';

export const structure: Board = {
  id: 'structure',
  title: 'structure',
  source: 'influxdb',
  from: 'now-24h',
  variables: [structureVariable(), gaugeVariable(strainSummary)],
  annotations: alertAnnotations(),
  panels: [
    dots({
      title: 'Crack score',
      description:
        'How well each gauge and its partners tell the present from the baseline. 50% is no difference. A gap is unknown.',
      query: overTime(crackScore, 'max', { accuracy: 'pair accuracy' }),
      unit: 'share',
    })
      .axisSoftMin(0.5)
      .max(1),
    dots({
      title: 'Change since baseline',
      description: "Each gauge's response over its baseline response, less one.",
      query: overTime(crackScore, 'mean', { change: 'change' }),
      unit: 'share',
    }).axisCenteredZero(true),
    lines({
      title: 'Strain envelope',
      description: 'The highest and lowest reading of each step. A faulty gauge is left out.',
      query: overTime(strainSummary, 'max', { max: 'highest' }),
      unit: 'microstrain',
    })
      .withTarget(overTime(strainSummary, 'min', { min: 'lowest' }))
      .interval(STRAIN_STEP)
      .span(FULL_WIDTH),
    lines({
      title: 'Mean strain',
      description: 'Dead load, temperature and drift.',
      query: overTime(strainSummary, 'mean', { mean: 'mean' }),
      unit: 'microstrain',
    }).interval(STRAIN_STEP),
    lines({
      title: 'Temperature',
      description: 'The channels named in temperatureChannels.',
      query: overTime(temperatureSummary, 'mean', { mean: 'mean' }),
      unit: 'celsius',
    }).interval(STRAIN_STEP),
    rows({
      title: 'Gauges, when last judged',
      description: 'A change smaller than the detectable one would not be seen.',
      query: newestRows(crackScore, { accuracy: 'Pair accuracy', change: 'Change', detectableChange: 'Detectable' }),
      units: { 'Pair accuracy': 'share', Change: 'share', Detectable: 'share' },
      worstFirst: 'Pair accuracy',
    }),
    rows({
      title: 'Newest sound readings',
      description: 'A gauge that is silent or faulty falls behind, and comes first.',
      query: newestRows(strainSummary, { peak: 'Peak', samples: 'Readings' }),
      units: { Peak: 'microstrain' },
      worstFirst: TIME_COLUMN,
    }),
  ],
};
