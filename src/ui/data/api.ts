import { signOut, token } from './session.js';

/** The service answered, and asking again would get the same answer. */
export class Refused extends Error {}

/** Sends a request under /api/v1. A file goes as it is, and any other body as JSON. */
export async function request(method: string, path: string, body?: object): Promise<Response> {
  const isFile = body instanceof Blob;
  const headers = new Headers({ authorization: `Bearer ${token.peek()}` });
  if (body) headers.set('content-type', isFile ? 'application/octet-stream' : 'application/json');
  const response = await fetch(`api/v1${path}`, { method, headers, body: isFile ? body : JSON.stringify(body) }).catch(
    () => Promise.reject(new Error('The service cannot be reached.')),
  );
  if (response.ok) return response;
  if (response.status === 401) signOut('The service no longer accepts that token.');
  const { error } = await response.json().catch(() => ({ error: `The service answered ${response.status}.` }));
  throw response.status < 500 && response.status !== 429 ? new Refused(error) : new Error(error);
}

export async function call<Reply>(method: string, path: string, body?: object): Promise<Reply> {
  return (await request(method, path, body)).json();
}

/** A plain link cannot carry the token. */
export async function download(path: string, fileName: string): Promise<void> {
  const href = URL.createObjectURL(await (await request('GET', path)).blob());
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}
