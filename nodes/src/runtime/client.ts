/** Longer than the service takes to answer that a worker is behind. */
const TIMEOUT_MS = 45_000;

/** A request that failed. `status` is absent when there was no answer. */
export class ServiceError extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** The service's HTTP API. */
export class Client {
  readonly url: string;
  // A private field, so that logging a node never shows it.
  readonly #token: string;

  constructor(url: string, token: string) {
    this.url = url.replace(/\/+$/, '');
    this.#token = token;
  }

  get token(): string {
    return this.#token;
  }

  /** `path` is under /api/v1. */
  async request<Reply>(method: 'GET' | 'POST' | 'PATCH', path: string, body?: unknown): Promise<Reply> {
    const { status, ok, text } = await this.exchange(method, path, JSON.stringify(body, listTypedArrays));
    const reply = parseReply(text);
    if (ok && reply) return reply as Reply;
    throw new ServiceError(reply?.error ?? `${this.url} answered ${status}, and not as Spanwatch does.`, status);
  }

  private async exchange(
    method: string,
    path: string,
    body?: string,
  ): Promise<{ status: number; ok: boolean; text: string }> {
    try {
      const response = await fetch(`${this.url}/api/v1${path}`, {
        method,
        headers: { authorization: `Bearer ${this.#token}`, ...(body && { 'content-type': 'application/json' }) },
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      return { status: response.status, ok: response.ok, text: await response.text() };
    } catch (error) {
      // The error's own message can quote a header, and so the token.
      const { name, cause } = error as Error & { cause?: { code?: string } };
      throw new ServiceError(`No answer from ${this.url} (${cause?.code ?? name}). Is the service running there?`);
    }
  }
}

/** An id as one segment of a path. Encoding leaves "." and ".." as they are, and they would name another route. */
export function segment(id: unknown, remedy: string): string {
  if (typeof id !== 'string' || /^\.*$/.test(id)) throw new Error(remedy);
  return encodeURIComponent(id);
}

export function structurePath(id: unknown): string {
  return `/structures/${segment(id, 'Choose a structure in the node, or set msg.structure to its id.')}`;
}

function listTypedArrays(_key: string, value: unknown): unknown {
  return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
}

function parseReply(text: string): { error?: string } | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
