export type Dimension =
  "money" | "percent" | "time" | "temperature" | "speed" | "length" | "mass" | "volume" | "area" | "data" | "pressure";

export interface Unit {
  dimension: Dimension;
  /** A value in this unit is `value * size + offset` in the dimension's base unit. */
  size: number;
  offset: number;
  /** Matches where a text names the unit for its numbers at large, or has a field that APIs give in it. */
  heading: RegExp;
  /** Sticky: matches the unit after a numeral. */
  suffix: RegExp;
}

function unit(dimension: Dimension, size: number, names: string, fields?: string, offset = 0): Unit {
  const named = `(?:["'(_[]|\\bin )(?:${names})(?![a-z\\d])`;
  const heading = new RegExp(fields ? `${named}|(?:${fields})\\w{0,20}\\W{0,4}[:=,|]` : named, "i");
  return { dimension, size, offset, heading, suffix: new RegExp(`\\+?[ -]?(?:${names})(?![a-zà-ÿ])`, "iy") };
}

const DURATION = "duration|elapsed|uptime|latency|timeout";
export const MONEY = unit("money", 1, "[$€£¥₹元円]|usd|eur|gbp|jpy|cny|chf|dollars?|euros?|美元");

// Where one name starts another, as km does km/h, the longer comes first.
const UNITS: Unit[] = [
  MONEY,
  unit("percent", 1, "[%％]|per ?cent(?:age)?|prozent|por ciento|pour cent"),
  unit(
    "temperature",
    5 / 9,
    "[°º] ?f|℉|(?:degrees? )?fahrenheit|degrees? f|f|[°º](?! ?c)|degrees?\\b(?! c)",
    "temp",
    -160 / 9,
  ),
  unit(
    "temperature",
    1,
    "[°º] ?c|℃|(?:degrees? )?celsius|degrees? c|[°º](?! ?f)|degrees?\\b(?! f)|grad(?:os)?|degrés|c|度",
    "temp",
  ),
  unit("temperature", 1, "kelvin", "temp", -273.15),
  unit("speed", 1 / 3.6, "km/h|kmp?h|kph|kilomet(?:er|re)s per hour", "speed"),
  unit("speed", 0.44704, "mph|miles per hour"),
  unit("speed", 1, "m/s|mps|met(?:er|re)s per second", "speed|(?:wind|gust)\\w{0,9}m_?s\\b"),
  unit("speed", 0.514444, "knots?|kts?"),
  unit("area", 1, "m²|m2|sqm|square met(?:er|re)s?"),
  unit("area", 0.092903, "sq\\.? ?ft|ft²|square f(?:ee|oo)t"),
  unit("area", 1e6, "km²|km2|square kilomet(?:er|re)s?"),
  unit("area", 2589988, "sq\\.? ?mi|square miles?"),
  unit("area", 4046.86, "acres?"),
  unit("area", 1e4, "hectares?"),
  unit("length", 1e3, "km|kilomet(?:er|re)s?|公里|км"),
  unit("length", 1, "m|met(?:er|re)s?|米", "distance|elevation|altitude|visibility"),
  unit("length", 0.01, "cm|centimet(?:er|re)s?"),
  unit("length", 0.001, "mm|millimet(?:er|re)s?"),
  unit("length", 1609.344, "mi|miles?"),
  unit("length", 0.9144, "yds?|yards?"),
  unit("length", 0.3048, "ft|feet|foot"),
  unit("length", 0.0254, "inch(?:es)?"),
  unit("mass", 1e3, "tonnes?|tons?"),
  unit("mass", 1, "kgs?|kilo(?:gram)?s?"),
  unit("mass", 1e-3, "g|grams?"),
  unit("mass", 1e-6, "mg|milligrams?"),
  unit("mass", 0.45359237, "lbs?|pounds?"),
  unit("mass", 0.0283495, "oz|ounces?"),
  unit("volume", 1, "l|lit(?:er|re)s?"),
  unit("volume", 1e-3, "ml|millilit(?:er|re)s?"),
  unit("volume", 3.78541, "gal|gallons?"),
  unit("volume", 0.0295735, "fl\\.? ?oz"),
  unit("volume", 0.236588, "cups?"),
  unit("pressure", 100, "hpa|mbar|millibars?", "pressure"),
  unit("pressure", 3386.39, "inhg"),
  unit("pressure", 6894.76, "psi"),
  unit("pressure", 1e5, "bar"),
  unit("data", 1, "bytes?", "size|length|memory"),
  ...["k", "m", "g", "t"].flatMap((prefix, index) => [
    unit("data", 1024 ** (index + 1), `${prefix}i?b`),
    unit("data", 1000 ** (index + 1), `${prefix}b`),
  ]),
  unit("time", 1e-3, "ms|milliseconds?", DURATION),
  unit(
    "time",
    1,
    "secs?|seconds?|sekunden|segundos|secondes|秒|sekund(?:er)?|detik|giây|초|ثانية|सेकंड|วินาที",
    `${DURATION}|_s\\b`,
  ),
  unit(
    "time",
    60,
    "mins?|minut(?:e[snr]?|os?|[iy])?|минут[аы]?|分钟|分|menit|phút|dakika|분|دقيقة|دقائق|मिनट|นาที",
    DURATION,
  ),
  unit(
    "time",
    3600,
    "h|hrs?|hours?|stunden?|horas?|heures?|час(?:а|ов)?|小时|時間|godzin[y]?|timmar|giờ|시간|ساعة|घंटे|ชั่วโมง",
  ),
  unit("time", 86400, "(?:business |working )?days?|tagen?|d[ií]as?|jours?|дн(?:я|ей)|天"),
  unit("time", 604800, "weeks?|wochen?|semanas?|semaines?"),
  unit("time", 2629800, "months?|monaten?|meses|mois"),
  unit("time", 31557600, "yrs?|years?|jahren?|años?|anos?|ans|лет"),
  unit("time", 315576000, "decades?"),
];

/** The units that the word at `at` may name: a degree and a megabyte each have two sizes. */
export function unitsAt(text: string, at: number): Unit[] {
  const units = UNITS.filter((unit) => isUnitAt(unit, text, at));
  return units.filter(({ dimension }) => dimension === units[0]?.dimension);
}

export function isUnitAt({ suffix }: Unit, text: string, at: number): boolean {
  suffix.lastIndex = at;
  return suffix.test(text);
}

/** The other units that a unit converts to. */
export function unitsLike(unit: Unit): Unit[] {
  return UNITS.filter((other) => other !== unit && other.dimension === unit.dimension);
}

export function convert(value: number, from: Unit, to: Unit): number {
  return (value * from.size + from.offset - to.offset) / to.size;
}
