import { useEffect, useState } from 'preact/hooks';
import {
  catchError,
  defer,
  filter,
  forkJoin,
  type Observable,
  of,
  retry,
  Subject,
  startWith,
  tap,
  throttle,
  throwError,
  timer,
} from 'rxjs';
import { call, Refused } from './api.js';

/** What has changed in the service. A `beat` comes each second, for what the service does not announce. */
export type News = 'everything' | 'beat' | 'alerts' | `structure ${string}`;
export const news = new Subject<News>();

export interface Resource<Value> {
  value?: Value;
  /** Why the latest attempt failed. `value` is then out of date. */
  error?: string;
}

export interface Refresh {
  on?: News;
  /** At most this often. */
  everyMs?: number;
}

const RETRY_MS = 3000;

/** Fetches now, and again after news: one request at a time, and always one after the last news. */
export function watch<Value>(
  load: () => Promise<Value>,
  { on, everyMs = 1000 }: Refresh,
  update: (change: Resource<Value>) => void,
): () => void {
  const attempt: Observable<unknown> = defer(load).pipe(
    tap({ next: (value) => update({ value, error: undefined }), error: ({ message }) => update({ error: message }) }),
    retry({ delay: (error) => (error instanceof Refused ? throwError(() => error) : timer(RETRY_MS)) }),
    catchError(() => of(undefined)),
  );
  const subscription = news
    .pipe(
      filter((item) => item === on || item === 'everything'),
      startWith('everything'),
      throttle(() => forkJoin([attempt, timer(everyMs)]), { trailing: true }),
    )
    .subscribe();
  return () => subscription.unsubscribe();
}

/** What `load` gives, kept up to date. It starts afresh when `key` changes, and loads nothing without one. */
export function useLoaded<Value>(
  key: string | undefined,
  load: () => Promise<Value>,
  { on, everyMs }: Refresh = {},
): Resource<Value> {
  const [held, setHeld] = useState<Resource<Value> & { key?: string }>({});
  useEffect(() => {
    if (key === undefined) return undefined;
    return watch(load, { on, everyMs }, (change) =>
      setHeld((old) => ({ ...(old.key === key && old), ...change, key })),
    );
  }, [key, on, everyMs]);
  return held.key === key ? held : {};
}

export function useResource<Value>(path: string | undefined, refresh?: Refresh): Resource<Value> {
  return useLoaded(path, () => call<Value>('GET', path as string), refresh);
}

/** Changes something in the service, and refreshes what is on show. */
export async function command<Reply>(method: string, path: string, body?: object): Promise<Reply> {
  const reply = await call<Reply>(method, path, body);
  news.next('everything');
  return reply;
}
