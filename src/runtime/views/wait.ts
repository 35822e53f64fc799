import { filter, firstValueFrom, map, type Observable, of, startWith, timeout } from 'rxjs';

/** Looks now and after each change, until there is an answer. It gives undefined if none comes in time. */
export function waitFor<Answer>(
  changes: Observable<unknown>,
  look: () => Answer | undefined,
  timeoutMs: number,
): Promise<Answer | undefined> {
  return firstValueFrom(
    changes.pipe(
      startWith(undefined),
      map(look),
      filter((answer) => answer !== undefined),
      timeout({ first: timeoutMs, with: () => of(undefined) }),
    ),
  );
}
