export type Quantity = 'strain' | 'time' | 'length' | 'load' | 'temperature' | 'turning' | 'other';

/** A reading times `scale`, plus `offset`, is in microstrain, milliseconds, millimetres, kilograms, °C or °/s. */
export interface Unit {
  quantity: Quantity;
  scale: number;
  offset: number;
}

const KG_PER_NEWTON = 1 / 9.80665;
const KG_PER_POUND = 0.45359237;

const SPELLINGS: [RegExp, Quantity, number, number?][] = [
  [
    /^(u|micro-?)(e|eps|epsilon|st?|str|strains?|def|m\/m|mm\/mm|in\/in)$|^(ppm|x?(1e-0?6|10\^?-6)(m\/m)?)$/,
    'strain',
    1,
  ],
  [/^(mm\/m|me|(m|milli-?)strains?|‰|x?(1e-0?3|10\^?-3))$/, 'strain', 1e3],
  [/^(m\/m|mm\/mm|in\/in|strains?|e|eps)$/, 'strain', 1e6],
  [/^(nm\/m|ne|(n|nano-?)strains?)$/, 'strain', 1e-3],
  [/^%strain$/, 'strain', 1e4],
  [/^(s|secs?|seconds?|sek)$/, 'time', 1e3],
  [/^(ms|msecs?|millis|milliseconds?)$/, 'time', 1],
  [/^(usecs?|micros|microseconds?)$/, 'time', 1e-3],
  [/^ns$/, 'time', 1e-6],
  [/^(mins?|minutes?)$/, 'time', 60e3],
  [/^(h|hrs?|hours?)$/, 'time', 3600e3],
  [/^days?$/, 'time', 86_400e3],
  [/^(um|microns?)$/, 'length', 1e-3],
  [/^(mm|millimet(er|re)s?)$/, 'length', 1],
  [/^cm$/, 'length', 10],
  [/^(m|met(er|re)s?)$/, 'length', 1e3],
  [/^km$/, 'length', 1e6],
  [/^(mils?|thou)$/, 'length', 0.0254],
  [/^(in|inch|inches)$/, 'length', 25.4],
  [/^(ft|feet|foot)$/, 'length', 304.8],
  [/^(yd|yards?)$/, 'length', 914.4],
  [/^kgf?$/, 'load', 1],
  [/^(t|tonnes?)$/, 'load', 1e3],
  [/^(n|newtons?)$/, 'load', KG_PER_NEWTON],
  [/^kn$/, 'load', 1e3 * KG_PER_NEWTON],
  [/^lb[sf]?$/, 'load', KG_PER_POUND],
  [/^kips?$/, 'load', 1e3 * KG_PER_POUND],
  [/^((\P{ASCII}+|deg(rees?)?_?)?c|celsius)$/u, 'temperature', 1],
  [/^((\P{ASCII}+|deg(rees?)?_?)?f|fahrenheit)$/u, 'temperature', 5 / 9, -160 / 9],
  [/^(deg|°)\/s$/, 'turning', 1],
  [/^(deg|°)\/h$/, 'turning', 1 / 3600],
  [/^rad\/s$/, 'turning', 180 / Math.PI],
  [/^mrad\/s$/, 'turning', 0.18 / Math.PI],
  [/^(k|kelvin)$/, 'temperature', 1, -273.15],
  [/^([mu]?(v|volts?)(\/v)?|m?a|m?g|k?hz|[kmg]?pa|[kp]si|m?bar|k?nm|k?w|ohms?|db|%(rh)?|pct)$/, 'other', 1],
  [/^(°|deg(rees?)?|m?rad|rpm|mph|km\/h|[cm]?m\/s(\^?2)?|n\/mm\^?2|w\/m\^?2|rn|ts|counts?|digits?)$/, 'other', 1],
];

const MICROSECOND: Unit = { quantity: 'time', scale: 1e-3, offset: 0 };

/** Micro is the only prefix outside ASCII, and loggers have several characters for it. */
const MICRO_PREFIX = /^\P{ASCII}+(?=[ems]|in)/u;

export function unitNamed(spelling: string): Unit | undefined {
  if (spelling === '') return undefined;
  const compact = spelling
    .normalize('NFKC')
    .replace(/−/g, '-')
    .replace(/[ ·.]m\^?-1$/, '/m')
    .replace(/\s|\.$/g, '');
  // Strain loggers write uS for microstrain; only the case tells it from a microsecond.
  if (/^[uμ]s$/.test(compact)) return MICROSECOND;
  const text = compact.toLowerCase().replace(/[εɛ]/g, 'e').replace(MICRO_PREFIX, 'u');
  const match = SPELLINGS.find(([pattern]) => pattern.test(text));
  return match && { quantity: match[1], scale: match[2], offset: match[3] ?? 0 };
}
