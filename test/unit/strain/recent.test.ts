import { expect, test } from 'vitest';
import { createStrainSimulator } from '../../../src/simulate/strain/index.js';
import { channelValues } from '../../../streams/model/strain.js';
import { drive } from '../../../streams/stage.js';
import { strainStage } from '../../../streams/strain/stage.js';
import { cutAt } from '../../support/frames.js';
import { newStrainState } from '../../support/pipeline.js';

const RATE_HZ = 20;
const record = createStrainSimulator({
  structure: 'rig',
  seed: 5,
  gaugeCount: 8,
  sampleRateHz: RATE_HZ,
  events: [{ type: 'gain', gauge: 'SG05', change: -0.15, atS: 300 }],
}).next(400);

test.each([
  ['a steady stream', []],
  ['a stream that is flushed after every frame', [{ type: 'flush' } as const]],
])("a finding's captures from %s hold the last 30 s as they were sent, though windows share memory", (_, between) => {
  const push = drive(strainStage.operator(newStrainState()));
  const cuts = Array.from({ length: 199 }, (_, index) => (index + 1) * 2 * RATE_HZ);
  const outputs = cutAt(record, cuts).flatMap((frame) => [{ type: 'frame', frame } as const, ...between].flatMap(push));
  const captured = outputs.filter((output) => output.type === 'capture').flatMap(({ capture }) => capture.series);
  expect(captured[0].channel).toBe('SG05');
  for (const { channel, startMs, values } of captured) {
    const from = ((startMs - record.startMs) * RATE_HZ) / 1000;
    const sent = channelValues(record, record.channels.indexOf(channel));
    expect(values).toEqual(sent.slice(from, from + 30 * RATE_HZ));
  }
});
