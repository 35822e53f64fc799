import type { Reader } from '../../runtime/log.js';
import { Fetcher } from './fetcher.js';
import { Membership } from './membership.js';
import { type GroupContext, OwnedPartition } from './owned-partition.js';

/** This process's share of a consumer group: a worker for each partition that the group gives it. */
export class Group implements Reader {
  private readonly context: GroupContext;
  private readonly membership: Membership;
  private readonly owned = new Map<number, OwnedPartition>();
  private readonly released = new Map<number, Promise<void>>();
  private stopping = false;

  constructor(parts: Omit<GroupContext, 'fetcher' | 'isMember'>, sessionTimeoutMs: number) {
    const { group, topic, layout, connect, logger } = parts;
    this.context = { ...parts, fetcher: new Fetcher(connect, logger), isMember: () => this.membership.isValid() };
    this.membership = new Membership({
      group: layout.name(group),
      topic: layout.name(topic),
      sessionTimeoutMs,
      connect,
      logger,
      onAssigned: (partitions) => this.assign(partitions),
    });
  }

  problem(): string | undefined {
    const [partition, troubled] = [...this.owned].find(([, owned]) => owned.problem()) ?? [];
    const problem =
      this.membership.problem() ??
      this.context.fetcher.problem() ??
      (troubled && `partition ${partition}: ${troubled.problem()}`);
    return problem && `${this.context.group}: ${problem}`;
  }

  /** Checkpoints first and leaves after, so that whoever takes over has nothing to replay. */
  async stop(): Promise<void> {
    this.stopping = true;
    await Promise.all([...Array.from(this.owned.values(), (owned) => owned.release(true)), ...this.released.values()]);
    this.context.fetcher.stop();
    await this.membership.leave();
  }

  private assign(partitions: number[]): void {
    for (const [partition, owned] of this.owned) {
      if (partitions.includes(partition)) continue;
      this.owned.delete(partition);
      this.released.set(partition, owned.release(false));
    }
    for (const partition of partitions) {
      if (this.stopping || this.owned.has(partition)) continue;
      this.owned.set(partition, new OwnedPartition(this.context, partition, this.released.get(partition)));
    }
  }
}
