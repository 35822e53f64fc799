import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, type IPublishPacket } from 'mqtt';
import type { Logger } from 'pino';
import { InputError } from '../../../streams/model/input-error.js';
import { LIMITS } from '../../../streams/model/limits.js';
import {
  frameFromPayload,
  parseInput,
  passFromPayload,
  passPayload,
  strainPayload,
} from '../../../streams/model/payloads.js';
import { structureId } from '../../../streams/model/settings/index.js';
import { decodeFrame, isBinaryFrame } from '../../../streams/model/wire.js';
import type { MqttConfig } from '../../config/mqtt.js';
import type { Ingest } from '../../runtime/ingest.js';
import { parseJson } from '../../runtime/json.js';
import { routeOf } from './topics.js';

const RETRY_MS = 1000;
const AT_LEAST_ONCE = 1;

export interface MqttIngest {
  /** True while connected, with every topic subscribed to. */
  isReady(): boolean;
  stop(): Promise<void>;
}

/**
 * Feeds a broker's messages into the service. A message is acknowledged only once it is durable, and the session is
 * persistent, so the broker sends again whatever a crash or an outage interrupted.
 */
export function startMqttIngest(config: MqttConfig, ingest: Ingest, logger: Logger): MqttIngest {
  const { url, username, password, clientId, caFile, topics } = config;
  const stopping = new AbortController();
  const client = connect(url, {
    ...{ username, password, clientId, ca: caFile && readFileSync(caFile) },
    clean: false,
    resubscribe: false,
    reconnectPeriod: RETRY_MS,
    reconnectOnConnackError: true,
  });
  let subscribed = false;
  let lastFault = '';

  async function store({ topic, payload }: IPublishPacket): Promise<void> {
    for (;;) {
      try {
        return await ingestMessage(topic, Buffer.from(payload), config, ingest);
      } catch (error) {
        // Bad data would be just as bad next time, and would hold up every message behind it.
        if (error instanceof InputError) return logger.warn({ topic }, `MQTT message refused: ${error.message}`);
        logger.error({ topic, err: error }, 'MQTT message not stored yet; trying again');
        await sleep(RETRY_MS, undefined, { signal: stopping.signal });
      }
    }
  }

  // MQTT.js acknowledges a message when this calls back with no error.
  client.handleMessage = (packet, done) => store(packet).then(() => done(), done);
  client.on('connect', () => {
    lastFault = '';
    const filters = topics.map(({ topic }) => topic);
    client.subscribe(filters, { qos: AT_LEAST_ONCE }, (error) => {
      subscribed = !error;
      if (error) logger.error({ err: error, filters }, 'MQTT subscription failed');
      else logger.info({ filters }, 'MQTT ingest is subscribed');
    });
  });
  client.on('close', () => {
    if (subscribed && !stopping.signal.aborted) logger.warn('MQTT broker connection lost; reconnecting');
    subscribed = false;
  });
  client.on('error', ({ message }) => {
    if (message !== lastFault) logger.warn(`MQTT broker: ${message}`);
    lastFault = message;
  });
  return {
    isReady: () => subscribed,
    stop: () => {
      stopping.abort();
      return client.endAsync(true);
    },
  };
}

async function ingestMessage(topic: string, payload: Buffer, { topics }: MqttConfig, ingest: Ingest): Promise<void> {
  const route = routeOf(topic, topics);
  if (!route) throw new InputError('no entry of mqtt.topics matches its topic');
  if (payload.length > LIMITS.bodyBytes) throw new InputError(`body: over ${LIMITS.bodyBytes} bytes`);
  const structure = parseInput(structureId, route.structure);
  if (route.kind === 'pass') await ingest.pass(structure, passFromPayload(parseInput(passPayload, parseJson(payload))));
  else if (isBinaryFrame(payload)) await ingest.strain(structure, decodeFrame(payload));
  else await ingest.strain(structure, frameFromPayload(parseInput(strainPayload, parseJson(payload))));
}
