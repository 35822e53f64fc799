/** Text that is looked for in the bytes of many rows, four bytes at a time. */
export class BytePattern {
  readonly length: number;
  private readonly words: Int32Array;
  private readonly lastWord: number;
  private readonly lastMask: number;

  constructor(text: string) {
    const bytes = Buffer.from(`${text}\0\0\0\0`);
    this.length = bytes.length - 4;
    this.words = new Int32Array(this.length >> 2).map((_, i) => bytes.readInt32LE(4 * i));
    this.lastWord = bytes.readInt32LE(4 * this.words.length);
    this.lastMask = (1 << (8 * (this.length & 3))) - 1;
  }

  /** Reads at most three bytes past the first that differs, or four past a match. */
  standsAt(view: DataView, start: number): boolean {
    const { words } = this;
    let at = start;
    for (let i = 0; i < words.length; i++, at += 4) if (view.getInt32(at, true) !== words[i]) return false;
    return (view.getInt32(at, true) & this.lastMask) === this.lastWord;
  }
}
