import { createHash } from 'node:crypto';
import { type FileHandle, open } from 'node:fs/promises';
import { CHUNK_BYTES, isGzip, uncompressed, utf8Converter } from '../bytes.js';

/** So many of the last bytes read must still be in place, or the file has been written anew. */
const CHECKED_BYTES = 256;

/** A file that is read as it grows. It stays open, so that its last rows can be read after it is rotated away. */
export class GrowingFile {
  /** The length of the text read so far. */
  bytes = 0;
  private offset = 0;
  private lastBytes: Buffer = Buffer.alloc(0);
  private readonly hash = createHash('sha256');
  private convert: ((bytes: Buffer) => Buffer) | undefined;

  private constructor(
    private readonly handle: FileHandle,
    readonly gzipped: boolean,
    private readonly encoding: string | undefined,
  ) {}

  static async open(path: string, encoding?: string): Promise<GrowingFile> {
    const handle = await open(path);
    return new GrowingFile(handle, isGzip(await readAt(handle, 0, 2)), encoding);
  }

  get digest(): string {
    return this.hash.copy().digest('hex');
  }

  /** False once the file has been emptied or overwritten in place. */
  async isIntact(): Promise<boolean> {
    const { handle, offset, lastBytes } = this;
    return lastBytes.equals(await readAt(handle, offset - lastBytes.length, lastBytes.length));
  }

  /** What has been added since the last call, as UTF-8. A gzipped file can be read only once, when it is whole. */
  async *added(): AsyncGenerator<Buffer> {
    for await (const chunk of this.gzipped ? uncompressed(this.rawChunks()) : this.rawChunks()) {
      this.hash.update(chunk);
      this.bytes += chunk.length;
      this.convert ??= utf8Converter(chunk, this.encoding);
      yield this.convert(chunk);
    }
  }

  close(): Promise<void> {
    return this.handle.close();
  }

  private async *rawChunks(): AsyncGenerator<Buffer> {
    const { size } = await this.handle.stat();
    // Hours can pass between two chunks while the service is down.
    while (this.offset < size && (await this.isIntact())) {
      const chunk = await readAt(this.handle, this.offset, Math.min(CHUNK_BYTES, size - this.offset));
      if (chunk.length === 0) return;
      this.offset += chunk.length;
      this.lastBytes = Buffer.concat([this.lastBytes, chunk.subarray(-CHECKED_BYTES)]).subarray(-CHECKED_BYTES);
      yield chunk;
    }
  }
}

async function readAt(handle: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}
