import { signal } from '@preact/signals';

const STORAGE_KEY = 'spanwatch.token';

export const token = signal(localStorage.getItem(STORAGE_KEY));
/** Why the page asks for a token again. */
export const refusal = signal<string>();

export function signIn(newToken: string): void {
  localStorage.setItem(STORAGE_KEY, newToken);
  refusal.value = undefined;
  token.value = newToken;
}

export function signOut(reason?: string): void {
  localStorage.removeItem(STORAGE_KEY);
  refusal.value = reason;
  token.value = null;
}
