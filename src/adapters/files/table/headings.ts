import { LONGEST_CELL } from './cells.js';
import { unitNamed } from './units.js';

export interface Heading {
  /** The cell as it stands in the file. */
  text: string;
  name: string;
  /** Empty when the file gives none. */
  unit: string;
}

const BRACKETED = /^(.*\S)\s*(?:\(([^()]*)\)|\[([^[\]]*)\])$/;
const BRACKETS_WITHIN = /[([{<]([^()[\]{}<>]+\/[^()[\]{}<>]+)[)\]}>]/;
const AFTER_A_WORD = /^(.*?[^\s/,])(?:\s+in\s+|\s*[/,]\s+|\s+)(\S+)$/;
const SUFFIX = /(?:_|(?<=\d)\/)([^_]+)$/;
/** A name cannot hold a slash, so `SG01_mm_m` is in mm/m. */
const RATIO_SUFFIX = /_([muµμ]?m)_(?:per_)?m$/;
/** Endings such as `_A`, `_N`, `_in` and `_strain` name gauges far more often than they give a unit. */
const UNIT_AS_ENDING = /[/\P{ASCII}]|^(u[eE]|(u|micro)[sS]train|mm|k[Ng]|deg[CF]?|Hz|mV|[kM]Pa|ms|pct)$/u;
/** As units these are lower case. As capitals they say where a gauge is: east, south, top. */
const PLACE_LETTER = /^[EGHMST]$/;
const NO_UNIT = /^(-*|1|none|n\/a|unitless)$/i;

const TIME_NAME =
  /^((date|datum)([ _/&-]*(time|zeit))?|(elapsed|rel(ative)?|unix|epoch|utc|local|sample)[ _]?time|time[ _]?stamp|time|(uhr)?zeit(stempel)?|temps|tiempo|tijd|elapsed|epoch|seconds|secs?|t\/m?s|x_value|ts|t(?![ _]\d))([ _]+(\d.*|[a-z]{1,3}|seconds|elapsed|local|epoch|unix))?$/i;
const POSITION_NAME = /^(position|pos|distance|chainage|station|x)([ _./-]+[^ _]+|\(\w+\))?$/i;
const DEFLECTION_NAME = /^(vert(ical)?[ _.]+)?(deflection|defl\.?|durchbiegung)([ _./-]+[^ _]+|\(\w+\))?$/i;

/** The name, with camel case taken apart. */
export const wordsOf = ({ name }: Heading): string => name.replace(/([a-z])([A-Z])/g, '$1 $2');

export const isTimeName = (heading: Heading): boolean => TIME_NAME.test(wordsOf(heading));
export const isPositionName = (heading: Heading): boolean => POSITION_NAME.test(wordsOf(heading));
export const isDeflectionName = (heading: Heading): boolean => DEFLECTION_NAME.test(wordsOf(heading));
export const isAxisName = (heading: Heading): boolean => isTimeName(heading) || isPositionName(heading);

/** The unit that a cell in a row of units gives. */
export function unitInCell(cell: string): string {
  const unit = cell
    .slice(0, LONGEST_CELL)
    .replace(/^[([](.*)[)\]]$/, '$1')
    .trim();
  return NO_UNIT.test(unit) ? '' : unit;
}

/** Splits `SG01 (µm/m)` into name and unit, and leaves `Strain(3)` whole. A row of units overrules the name. */
export function parseHeading(cell: string, unitCell = ''): Heading {
  const text = cell
    .slice(0, LONGEST_CELL)
    .replace(/\p{Cc}/gu, ' ')
    .trim();
  const { name, unit } = splitUnit(text.replace('（', '(').replace('）', ')'));
  return { text, name: name.normalize('NFC'), unit: unitInCell(unitCell) || unit };
}

function splitUnit(text: string): { name: string; unit: string } {
  const bracketed = BRACKETED.exec(text);
  if (bracketed) {
    const inner = (bracketed[2] ?? bracketed[3]).trim();
    if (inner === '-' || inner === '') return { name: bracketed[1], unit: '' };
    const isUnit = unitNamed(inner) ? !PLACE_LETTER.test(inner) : /^\S+\/\S+$/.test(inner);
    if (isUnit) return { name: bracketed[1], unit: inner };
  }
  const spaced = AFTER_A_WORD.exec(text);
  if (spaced && isUnitEnding(spaced[2])) return { name: spaced[1], unit: spaced[2] };
  const ratio = RATIO_SUFFIX.exec(text);
  const suffix = ratio ? `${ratio[1]}/m` : ((BRACKETS_WITHIN.exec(text) ?? SUFFIX.exec(text))?.[1] ?? '');
  return { name: text, unit: isUnitEnding(suffix) ? suffix : '' };
}

function isUnitEnding(text: string): boolean {
  return UNIT_AS_ENDING.test(text) && unitNamed(text) !== undefined;
}

/** The unit of a column whose role is known, for which any last word may be one: `time_s`, `Position Ft`. */
export function unitOfKnownColumn(heading: Heading): string {
  const last = /(?:[ _(/]|[.-](?=[a-z]))([^ _()/.-]+)\)?$/.exec(wordsOf(heading))?.[1] ?? '';
  return heading.unit || (DEFLECTION_NAME.test(last) ? '' : last);
}
