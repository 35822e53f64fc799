import type { AlertingOutput } from '../../streams/alerts/stage.js';
import type { StrainOutput } from '../../streams/strain/stage.js';
import type { NewRecord } from './log.js';
import { encodePacked, jsonRecord } from './records.js';

export type Output = StrainOutput | AlertingOutput;

/** The records for a structure's outputs. Its rows of history go in one. */
export function outputRecords(structure: string, outputs: Output[]): NewRecord[] {
  const points = outputs.filter((output) => output.type === 'point').map(({ point }) => point);
  const records = outputs.filter((output) => output.type !== 'point').map((output) => recordOf(structure, output));
  return points.length > 0 ? [...records, jsonRecord('results', structure, { points })] : records;
}

function recordOf(structure: string, output: Exclude<Output, { type: 'point' }>): NewRecord {
  switch (output.type) {
    case 'finding':
      return jsonRecord('findings', structure, output);
    case 'alert':
      return jsonRecord('alerts', `${structure}/${output.alert.id}`, { alert: output.alert });
    case 'delivery':
      return jsonRecord('deliveries', `${structure}/${output.delivery.id}`, { delivery: output.delivery });
    case 'audit':
      return jsonRecord('audit', structure, { entry: output.entry });
    case 'capture':
      return {
        topic: 'captures',
        key: `${structure}/${output.findingId}`,
        value: encodePacked(output.capture),
      };
  }
}
