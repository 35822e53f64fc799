import type { OnReadOpts } from 'node:net';

const SIZE_BYTES = 4;
const FIRST_ROOM_BYTES = 2 ** 16;
/** Far more than any fetch asks for. A server that is no broker can announce any size. */
const MAX_REPLY_BYTES = 2 ** 28;

/**
 * Reads a broker's replies straight into one buffer, and lends each to `onReply` until the socket is read again. Left
 * to itself, a socket allocates for every 64 kB and kafkajs again to join them, and collecting that costs more than
 * fetching it.
 */
export function lendReplies(onReply: (reply: Buffer) => void, onError: (error: Error) => void): OnReadOpts {
  let room = Buffer.allocUnsafeSlow(FIRST_ROOM_BYTES);
  let filled = 0;
  let wanted = SIZE_BYTES;
  return {
    buffer: () => room.subarray(filled, wanted),
    callback: (bytes) => {
      filled += bytes;
      if (filled === SIZE_BYTES) wanted += room.readUInt32BE();
      if (wanted > MAX_REPLY_BYTES) {
        onError(new Error(`a reply of ${wanted} bytes was announced, which no Kafka broker sends`));
        return false;
      }
      if (wanted > room.length) room = Buffer.concat([room.subarray(0, filled)], 2 ** Math.ceil(Math.log2(wanted)));
      if (filled < wanted) return true;
      const reply = room.subarray(0, filled);
      filled = 0;
      wanted = SIZE_BYTES;
      onReply(reply);
      return true;
    },
  };
}
