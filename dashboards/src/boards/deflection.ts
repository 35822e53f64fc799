import { deflectionPass } from '../../../streams/model/measurements/deflection.js';
import { alertAnnotations, type Board, structureVariable } from '../board.js';
import { everyRow } from '../influxql.js';
import { dots } from '../panels.js';

export const deflection: Board = {
  id: 'deflection',
  title: 'deflection',
  source: 'influxdb',
  from: 'now-1y',
  variables: [structureVariable()],
  annotations: alertAnnotations(),
  panels: [
    dots({
      title: 'Local defects',
      description: "Each pass's largest defect and residual, and the smallest defect that it could have shown.",
      query: everyRow(deflectionPass, {
        defectMm: 'Defect',
        peakResidualMm: 'Peak residual',
        detectableMm: 'Detectable',
      }),
      unit: 'mm',
    }).min(0),
    dots({
      title: 'CNN score',
      description: 'The highest score along the span.',
      query: everyRow(deflectionPass, { score: 'Score' }),
      unit: 'share',
    })
      .min(0)
      .max(1),
    dots({
      title: 'Sag',
      description: 'Broad change from the baseline, and the limit past which it is reported.',
      query: everyRow(deflectionPass, { sagMm: 'Sag', sagLimitMm: 'Limit' }),
      unit: 'mm',
    }),
    dots({
      title: 'Temperature',
      description: 'Where it was sent with the pass. A span sags and rises with it.',
      query: everyRow(deflectionPass, { temperatureC: 'Temperature' }),
      unit: 'celsius',
    }),
  ],
};
