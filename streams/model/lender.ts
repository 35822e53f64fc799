/**
 * Returns a function that lends the start of one array again and again, with whatever it last held. Allocating a typed
 * array costs more than filling it.
 */
export function lender<Values extends Float32Array | Float64Array>(
  kind: new (length: number) => Values,
): (length: number) => Values {
  let memory = new kind(0);
  let lent = memory;
  return (length) => {
    if (length > memory.length) memory = new kind(length);
    if (length !== lent.length) lent = memory.subarray(0, length) as Values;
    return lent;
  };
}
