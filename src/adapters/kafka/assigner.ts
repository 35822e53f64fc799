import kafkajs, { type PartitionAssigner } from 'kafkajs';

const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;
const NAME = 'spanwatch-sticky';
const VERSION = 0;

/** Shares partitions evenly, and moves as few as it can: each move costs a restore and a replay. */
export function shareOut(partitions: number[], held: Map<string, number[]>): Map<string, number[]> {
  const free = new Set(partitions);
  const members = [...held].sort(([, a], [, b]) => b.length - a.length);
  const shares = members.map(([member, own], rank) => {
    const quota = Math.ceil((partitions.length - rank) / members.length);
    const kept = own.filter((partition) => free.has(partition)).slice(0, quota);
    for (const partition of kept) free.delete(partition);
    return { member, quota, kept };
  });
  const rest = [...free];
  return new Map(shares.map(({ member, quota, kept }) => [member, [...kept, ...rest.splice(0, quota - kept.length)]]));
}

/** Each member tells the group's leader what it holds. */
export function stickyAssigner(topic: string, held: () => number[]): PartitionAssigner {
  return ({ cluster }) => ({
    name: NAME,
    version: VERSION,
    protocol: () => ({
      name: NAME,
      metadata: MemberMetadata.encode({
        version: VERSION,
        topics: [topic],
        userData: Buffer.from(JSON.stringify(held())),
      }),
    }),
    assign: async ({ members }) => {
      const partitions = cluster.findTopicPartitionMetadata(topic).map(({ partitionId }) => partitionId);
      const claims = members.map(({ memberId, memberMetadata }): [string, number[]] => [
        memberId,
        JSON.parse(String(MemberMetadata.decode(memberMetadata)?.userData)),
      ]);
      return Array.from(shareOut(partitions, new Map(claims)), ([memberId, share]) => ({
        memberId,
        memberAssignment: MemberAssignment.encode({
          version: VERSION,
          assignment: { [topic]: share },
          userData: Buffer.alloc(0),
        }),
      }));
    },
  });
}
