import { InputError } from './input-error.js';
import { LIMITS } from './limits.js';
import { sameItems } from './same-items.js';

/** Channels that have always arrived together. Keeping one record for them makes a frame's cost that of its readings. */
export interface Logger {
  channels: readonly string[];
}

/** Every channel seen so far, each in one logger. */
export interface Loggers<Own extends Logger> {
  /** Each channel's place in the order of first arrival. */
  places: Map<string, number>;
  all: Own[];
}

export interface LoggerKind<Own extends Logger> {
  create(channels: readonly string[]): Own;
  /** A logger with the same past, for some of the channels. */
  narrow(logger: Own, channels: readonly string[]): Own;
}

export function createLoggers<Own extends Logger>(): Loggers<Own> {
  return { places: new Map(), all: [] };
}

/** The loggers that have just these channels between them. Channels that part company here get one of their own. */
export function loggersOf<Own extends Logger>(
  { places, all }: Loggers<Own>,
  channels: readonly string[],
  kind: LoggerKind<Own>,
): Own[] {
  for (const logger of all) if (sameItems(logger.channels, channels)) return [logger];
  const unseen = channels.filter((channel) => !places.has(channel));
  const count = places.size + unseen.length;
  if (count > LIMITS.channels) {
    throw new InputError(`channels: ${count} in one structure; the limit is ${LIMITS.channels}`, 'channels');
  }
  const wanted = new Set(channels);
  const found: Own[] = [];
  for (const [index, logger] of all.entries()) {
    const inside = logger.channels.filter((channel) => wanted.has(channel));
    if (inside.length === 0) continue;
    if (inside.length < logger.channels.length) {
      const outside = logger.channels.filter((channel) => !wanted.has(channel));
      all.push(kind.narrow(logger, outside));
      all[index] = kind.narrow(logger, inside);
    }
    found.push(all[index]);
  }
  if (unseen.length === 0) return found;
  for (const channel of unseen) places.set(channel, places.size);
  const added = kind.create(unseen.length === channels.length ? channels : unseen);
  all.push(added);
  return [...found, added];
}

/** Sorts things into the order in which their channels first arrived. */
export function inArrivalOrder<Item>(
  { places }: Loggers<Logger>,
  items: Item[],
  channelOf: (item: Item) => string,
): Item[] {
  const placeOf = (item: Item): number => places.get(channelOf(item)) ?? 0;
  return items.sort((a, b) => placeOf(a) - placeOf(b));
}
