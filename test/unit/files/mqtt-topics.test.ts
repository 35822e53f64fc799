import { expect, it } from 'vitest';
import { routeOf } from '../../../src/adapters/mqtt/topics.js';
import { mqttConfig } from '../../../src/config/mqtt.js';

const parse = (...topics: object[]) => mqttConfig.parse({ url: 'mqtt://127.0.0.1', topics }).topics;

it('routes a topic by the first mapping that matches', () => {
  const topics = parse(
    { topic: 'site/+/+/fog', structure: '{2}-{1}', kind: 'pass' },
    { topic: '$share/group/site/+/#', structure: '{1}' },
  );
  expect(routeOf('site/a/b/fog', topics)).toEqual({ structure: 'b-a', kind: 'pass' });
  expect(routeOf('site/a/b/fog/more', topics)).toEqual({ structure: 'a', kind: 'strain' });
  expect(routeOf('site/a', topics)).toEqual({ structure: 'a', kind: 'strain' });
  expect(routeOf('other/a', topics)).toBeUndefined();
});

it('refuses a bad filter, and a wildcard that the filter lacks', () => {
  expect(() => parse({ topic: 'a/#/b', structure: 'x' })).toThrow('topic filter');
  expect(() => parse({ topic: 'a/+', structure: '{2}' })).toThrow('does not have');
});
