/** A fault in what a user gave us. Its message names the place, the value and the remedy, and is shown as it is. */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(
    message: string,
    /** The path of the offending field, where there is one. */
    readonly field?: string,
  ) {
    super(message);
  }
}
