import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../../streams/model/input-error.js';
import type { Pass } from '../../../streams/model/pass.js';
import type { StrainFrame } from '../../../streams/model/strain.js';
import { encodeFrame, FRAME_CONTENT_TYPE } from '../../../streams/model/wire.js';
import type { Ingest } from '../../runtime/ingest.js';
import type { PlacedFile, Placement } from '../../runtime/placements.js';
import type { Companions } from './options.js';
import { excerpt, showInstant } from './summary.js';

const REQUEST_TIMEOUT_MS = 120_000;
const RETRY_MS = { first: 250, longest: 10_000 };
const RETRIED_STATUSES = [408, 429];

export interface ClientOptions {
  url: URL;
  token: string;
  /** How long to keep trying a service that has never answered. Once it has, it is tried for ever. */
  firstContactMs: number;
  /** Told when the service goes away and when it is back. */
  report(message: string): void;
  signal?: AbortSignal;
}

/** The service turned a request down, and would do so again. */
export class RefusedError extends InputError {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** A running service, reached over HTTP. Every request is safe to repeat, so each is retried until it is answered. */
export class ServiceClient implements Ingest {
  private hasAnswered = false;

  constructor(private readonly options: ClientOptions) {}

  async strain(structure: string, frame: StrainFrame): Promise<void> {
    await this.request(`${structure}/strain`, { type: FRAME_CONTENT_TYPE, body: encodeFrame(frame) });
  }

  async pass(structure: string, { timeMs, positionM, deflectionMm, ...rest }: Pass): Promise<void> {
    const lists = { positionM: positionM && [...positionM], deflectionMm: [...deflectionMm] };
    await this.request(`${structure}/passes`, json({ ...rest, ...lists, time: showInstant(timeMs) }));
  }

  async flush(structure: string): Promise<void> {
    await this.request(`${structure}/flush`, json({}));
  }

  async place(structure: string, placement: Placement): Promise<number> {
    const { startMs } = JSON.parse(await this.request(`${structure}/placements`, json(placement)));
    return startMs;
  }

  async placedLike(structure: string, opening: string): Promise<PlacedFile[]> {
    return JSON.parse(await this.request(`${structure}/placements?opening=${opening}`)).files;
  }

  async companions(structure: string): Promise<Companions> {
    return JSON.parse(await this.request(`${structure}/channels`));
  }

  /** Where the strain that the service holds ends, or undefined if the token may not know. */
  async lastSampleMs(structure: string): Promise<number | undefined> {
    try {
      return JSON.parse(await this.request(structure)).strain?.lastSampleMs ?? Number.NEGATIVE_INFINITY;
    } catch (error) {
      if (error instanceof RefusedError && error.status === 404) return Number.NEGATIVE_INFINITY;
      if (error instanceof RefusedError && error.status === 403) return undefined;
      throw error;
    }
  }

  private async request(path: string, content?: Content): Promise<string> {
    const { url, firstContactMs, report, signal } = this.options;
    signal?.throwIfAborted();
    const startedMs = Date.now();
    for (let attempt = 0; ; attempt++) {
      const answer = await this.attempt(path, content);
      if ('text' in answer) {
        if (attempt > 0) report(`${url.origin} is answering again.`);
        return answer.text;
      }
      if (!this.hasAnswered && Date.now() - startedMs >= firstContactMs) {
        throw new InputError(`${url.origin} does not answer (${answer.fault}). Start the service, or check --url.`);
      }
      if (attempt === 0) report(`${url.origin} is not taking data (${answer.fault}). Trying again.`);
      await sleep(Math.min(RETRY_MS.longest, RETRY_MS.first * 2 ** attempt), undefined, { signal });
    }
  }

  private async attempt(path: string, content?: Content): Promise<{ text: string } | { fault: string }> {
    const { url, token, signal } = this.options;
    const timeout = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    let status: number;
    let text: string;
    try {
      const response = await fetch(`${url.href.replace(/\/$/, '')}/api/v1/structures/${path}`, {
        method: content ? 'POST' : 'GET',
        headers: { authorization: `Bearer ${token}`, ...(content && { 'content-type': content.type }) },
        body: content?.body as RequestInit['body'],
        redirect: 'manual',
        signal: timeout,
      });
      [status, text] = [response.status, await response.text()];
    } catch (error) {
      signal?.throwIfAborted();
      const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
      return { fault: cause?.code ?? cause?.message ?? message };
    }
    this.hasAnswered = true;
    if (status < 300) return { text };
    if (status >= 500 || RETRIED_STATUSES.includes(status)) return { fault: `status ${status}` };
    const remedy = status === 401 ? ' Pass its token with --token or SPANWATCH_TOKEN.' : '';
    throw new RefusedError(`${url.origin} answered ${status}: ${messageIn(text)}${remedy}`, status);
  }
}

interface Content {
  type: string;
  body: Uint8Array | string;
}

function json(value: object): Content {
  return { type: 'application/json', body: JSON.stringify(value) };
}

function messageIn(body: string): string {
  try {
    return `${JSON.parse(body).error.replace(/\.$/, '')}.`;
  } catch {
    return `${excerpt(body)}.`;
  }
}
