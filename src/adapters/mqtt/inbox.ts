import { setImmediate as yieldToLoop } from 'node:timers/promises';

/** A broker limits only the messages that it wants acknowledged, and not every broker does even that. */
const MOST_WAITING = { messages: 1000, bytes: 16 * 2 ** 20 };

export interface Message {
  bytes: number;
  /** Resolves once nothing more can be done for the message. It never rejects. */
  store(): Promise<void>;
  acknowledge(): void;
}

/**
 * Stores the messages that have arrived together, so that they share one write to disk. They are acknowledged in
 * order, as MQTT requires, and none is started while one from an earlier batch is not yet stored.
 */
export class Inbox {
  private readonly waiting: Message[] = [];
  private waitingBytes = 0;
  /** Resolves when every message so far is acknowledged. */
  private settled: Promise<void> = Promise.resolve();

  /** Resolves when there is room for another message. */
  async add(message: Message): Promise<void> {
    this.waitingBytes += message.bytes;
    if (this.waiting.push(message) === 1) this.settled = this.settled.then(() => this.storeWaiting());
    if (this.waiting.length >= MOST_WAITING.messages || this.waitingBytes >= MOST_WAITING.bytes) await this.settled;
  }

  private async storeWaiting(): Promise<void> {
    await yieldToLoop();
    const batch = this.waiting.splice(0);
    this.waitingBytes = 0;
    const stored = batch.map((message) => message.store());
    for (const [i, message] of batch.entries()) {
      await stored[i];
      message.acknowledge();
    }
  }
}
