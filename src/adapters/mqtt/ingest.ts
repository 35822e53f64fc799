import { readFileSync } from 'node:fs';
import { connect, type IPublishPacket } from 'mqtt';
import { generate } from 'mqtt-packet';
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
import { borrowFrame, isBinaryFrame } from '../../../streams/model/wire.js';
import type { MqttConfig } from '../../config/mqtt.js';
import { pause } from '../../runtime/deadline.js';
import type { LogIngest } from '../../runtime/ingest.js';
import { parseJson } from '../../runtime/json.js';
import { Inbox } from './inbox.js';
import { routeOf } from './topics.js';

const RETRY_MS = 1000;
const AT_LEAST_ONCE = 1;
/** MQTT.js takes one message at a time and acknowledges it before the next, unless it is answered with an error. */
const NOT_YET_STORED = new Error('acknowledged later');

export type MqttStore = Pick<LogIngest, 'strain' | 'pass' | 'deadLetter'>;

export interface MqttIngest {
  /** True while connected, with every topic subscribed to. */
  isReady(): boolean;
  stop(): Promise<void>;
}

/**
 * Feeds a broker's messages into the service. A message is acknowledged only once it is durable, and the session is
 * persistent, so the broker sends again whatever a crash or an outage interrupted.
 */
export function startMqttIngest(config: MqttConfig, ingest: MqttStore, logger: Logger): MqttIngest {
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
    const bytes = payload as Buffer;
    // Bad data would be just as bad next time, and would hold up every message behind it.
    const setAside = (error: unknown): Promise<void> => {
      if (!(error instanceof InputError)) throw error;
      logger.warn({ topic }, `MQTT message refused: ${error.message}`);
      const key = topic.slice(0, LIMITS.nameLength);
      return ingest.deadLetter('mqtt', key, bytes.length > LIMITS.bodyBytes ? null : bytes, error);
    };
    while (!stopping.signal.aborted) {
      try {
        return await ingestMessage(topic, bytes, config, ingest).catch(setAside);
      } catch (error) {
        logger.error({ topic, err: error }, 'MQTT message not stored yet; trying again');
        await pause(RETRY_MS, stopping.signal);
      }
    }
  }

  const inbox = new Inbox();
  client.handleMessage = (packet, done) => {
    // A message's id means nothing on a later connection, where the broker sends the message again.
    const { stream } = client;
    const { qos, messageId, payload } = packet;
    const acknowledge = (): void => {
      if (qos === AT_LEAST_ONCE && stream.writable && !stopping.signal.aborted)
        stream.write(generate({ cmd: 'puback', messageId }));
    };
    inbox.add({ bytes: payload.length, store: () => store(packet), acknowledge }).then(() => done(NOT_YET_STORED));
  };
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

async function ingestMessage(topic: string, payload: Buffer, { topics }: MqttConfig, ingest: MqttStore): Promise<void> {
  const route = routeOf(topic, topics);
  if (!route) throw new InputError('no entry of mqtt.topics matches its topic');
  if (payload.length > LIMITS.bodyBytes) throw new InputError(`body: over ${LIMITS.bodyBytes} bytes`);
  const structure = parseInput(structureId, route.structure);
  if (route.kind === 'pass') await ingest.pass(structure, passFromPayload(parseInput(passPayload, parseJson(payload))));
  else if (isBinaryFrame(payload)) await ingest.strain(structure, borrowFrame(payload), payload);
  else await ingest.strain(structure, frameFromPayload(parseInput(strainPayload, parseJson(payload))));
}
