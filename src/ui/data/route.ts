import { signal } from '@preact/signals';
import { signIn } from './session.js';

export interface Route {
  path: string[];
  query: URLSearchParams;
}

export type Query = Record<string, string | undefined>;

/** The view that the address names, as in `#/structures/crane/cracks?gauge=SG07`. */
export const route = signal(readAddress());
addEventListener('hashchange', () => {
  route.value = readAddress();
});

/** The link that the service prints carries a token, which must not stay in the address bar. */
function readAddress(): Route {
  const linkToken = new URLSearchParams(location.hash.slice(1)).get('token');
  if (linkToken) {
    signIn(linkToken);
    history.replaceState(null, '', '#/');
  }
  const [path, query] = location.hash.slice(1).split('?');
  return { path: path.split('/').filter(Boolean), query: new URLSearchParams(query) };
}

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export function linkTo(path: string[], query: Query = {}): string {
  return withQuery(`#/${path.join('/')}`, query);
}

/** The present view, with some of its choices changed. */
export function linkWith(changes: Query): string {
  const { path, query } = route.value;
  return linkTo(path, { ...Object.fromEntries(query), ...changes });
}

/** Changes a choice within a view, without adding to the browser's history. */
export function choose(changes: Query): void {
  history.replaceState(null, '', linkWith(changes));
  route.value = readAddress();
}

export function chosen(name: string): string | undefined {
  return route.value.query.get(name) ?? undefined;
}
