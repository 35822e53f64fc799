import { catman } from './catman.js';
import { delimited } from './delimited.js';
import type { Format } from './format.js';
import { labview } from './labview.js';
import { toa5 } from './toa5.js';

export function formatOf(start: string): Format {
  return [toa5, catman, labview].find((format) => format.signature.test(start)) ?? delimited;
}
