import { setMaxListeners } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, isIP, type Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';
import { type ConnectionOptions, connect as connectTls, createSecureContext } from 'node:tls';
import kafkajs, {
  type ISocketFactory,
  type Kafka,
  type Producer,
  type ProducerConfig,
  type SASLOptions,
} from 'kafkajs';
import { InputError } from '../../../streams/model/input-error.js';
import type { KafkaConfig } from '../../config/kafka.js';
import { within } from '../../runtime/deadline.js';
import { lendReplies } from './replies.js';

const REQUEST_TIMEOUT_MS = 15_000;
const KEEP_ALIVE_MS = 60_000;

interface SessionOptions {
  /** A reply's bytes last only until the event loop turns. */
  lendsReplies?: boolean;
}

/**
 * A kafkajs client that is thrown away, sockets and all, at its first failure. kafkajs can wedge when it recovers by
 * itself, whereas a new client always starts from what the brokers say now.
 */
export class Session {
  readonly kafka: Kafka;
  private readonly closing = new AbortController();
  /** Aborts when the session ends, with the failure that ended it. */
  readonly signal: AbortSignal = this.closing.signal;

  constructor(
    config: KafkaConfig,
    ssl: ConnectionOptions | undefined,
    private readonly options: SessionOptions,
  ) {
    setMaxListeners(0, this.signal);
    this.kafka = new kafkajs.Kafka({
      clientId: config.topicPrefix,
      brokers: config.brokers,
      ssl,
      sasl: config.sasl as SASLOptions | undefined,
      connectionTimeout: 10_000,
      // Its own timeouts poll ten times a second for each connection. `run` has a deadline instead.
      enforceRequestTimeout: false,
      retry: { initialRetryTime: 50, maxRetryTime: 500, retries: 6 },
      logLevel: kafkajs.logLevel.NOTHING,
      socketFactory: this.openSocket,
    });
  }

  /** Waits for a request, and ends the session if it fails or takes too long. */
  async run<Result>(request: Promise<Result>, timeoutMs = REQUEST_TIMEOUT_MS): Promise<Result> {
    try {
      return await within(timeoutMs, 'Kafka', request);
    } catch (error) {
      this.close(error);
      throw error;
    }
  }

  async producer(options: ProducerConfig): Promise<Producer> {
    const createPartitioner = kafkajs.Partitioners.DefaultPartitioner;
    const producer = this.kafka.producer({ createPartitioner, allowAutoTopicCreation: false, ...options });
    await this.run(producer.connect());
    return producer;
  }

  close(reason?: unknown): void {
    this.closing.abort(reason);
  }

  private readonly openSocket: ISocketFactory = ({ host, port, ssl, onConnect }) => {
    const servername = isIP(host) ? undefined : host;
    const onread = this.options.lendsReplies
      ? lendReplies(
          (reply) => socket.emit('data', reply),
          (error) => socket.destroy(error),
        )
      : undefined;
    const place = { host, port, onread };
    const socket: Socket = ssl ? connectTls({ ...place, servername, ...ssl }, onConnect) : connect(place, onConnect);
    return addAbortSignal(this.signal, socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS));
  };
}

export type Connect = (options?: SessionOptions) => Session;

export function connector(config: KafkaConfig): Connect {
  const ssl = tlsOptions(config.tls);
  return (options = {}) => new Session(config, ssl, options);
}

function tlsOptions(tls: KafkaConfig['tls']): ConnectionOptions | undefined {
  if (typeof tls === 'boolean') return tls ? {} : undefined;
  try {
    const [ca, cert, key] = [tls.caFile, tls.certFile, tls.keyFile].map((path) => path && readFileSync(path));
    return { secureContext: createSecureContext({ ca, cert, key }) };
  } catch (error) {
    throw new InputError(`kafka.tls: ${(error as Error).message}`, 'kafka.tls');
  }
}

export type KafkaError = Error & { type?: string; code?: unknown; retriable?: boolean };

/** kafkajs wraps an error once for each of its layers that retried. */
export function rootCause(error: unknown): KafkaError {
  const { cause } = error as Error;
  return cause instanceof Error && cause !== error ? rootCause(cause) : (error as KafkaError);
}
