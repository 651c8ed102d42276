import { matchesOf } from "../../core/index.ts";
import { isAboutWaiting } from "./advice.ts";
import { numberWords } from "./number-words.ts";
import { NUMERAL, type Reading, rangeAt, readNumeral, scaleAt } from "./numerals.ts";
import { sentenceAround } from "./plain-text.ts";
import { countsThings, isNamedStatus } from "./status.ts";
import { type Dimension, MONEY, type Unit, unitsAt } from "./units.ts";

/** A number in an answer, with what the words around it say about it. */
export interface Figure {
  start: number;
  end: number;
  readings: Reading[];
  /** The factor of its scale word, or 1. */
  scale: number;
  /** Absent for a bare number. */
  dimension?: Dimension;
  units: Unit[];
  /** It has a unit or counts something, so it is no day or month. */
  isAmount: boolean;
  /** How the true value may differ from a round one: "about", "over", "nearly". */
  hedge?: "either" | "above" | "below";
  /** The word before it, which the other figures of its column share. */
  label: string;
  /** False for a number that needs no source, such as a small count. It can still be an operand. */
  asserted: boolean;
}

const FIGURE = new RegExp(String.raw`(?<![A-Za-z\d_]|[A-Za-z]-)(?:${NUMERAL})`, "g");
const LARGEST_SMALL_COUNT = 12;
const MOST_SPELT = 1000;

const CURRENCY_BEFORE = /(?:[$€£¥₹₩₽]|\b(?:USD|EUR|GBP|JPY|CNY|CHF|Rs\.?)) ?-?$/;
const HOURS_BEFORE = /(\d{1,3}) ?h(?:ours?|rs?)?,? ?(?:and )?$/i;
const RANGE_FROM = /\d[^\d\s]{0,3} ?(?:[-–—~]|to|and) ?[$€£]?$/;
const HEDGES: [Figure["hedge"], RegExp][] = [
  [
    "above",
    /(?:\b(?:over|above|more than|at least|exceed\w*|über|mehr als|plus de|más de|mais de)|более|超过|[>≥])[ *$€£]{0,4}$/i,
  ],
  [
    "below",
    /(?:\b(?:under|below|less than|fewer than|nearly|almost|up to|within|fast|knapp|presque|casi|quase)|почти|近|[<≤])[ *$€£]{0,4}$/i,
  ],
  [
    "either",
    /(?:\b(?:about|around|roughly|approx\w*\.?|some|near|close to|estimated|ca\.|circa|etwa|rund|environ|unos|cerca de|alrededor de|aproximadamente)|около|[约約~≈])[ *$€£]{0,4}$/i,
  ],
];

// Numbers that order or describe the answer itself, or name a failure, rather than state a fact.
const LINE_START = /\n[ \t>#*_|(-]{0,12}$/;
const MARKER_END = /^(?:[.)][\s*]|、| ?\|)/;
const LABEL_BEFORE =
  /\b(?:steps?|options?|passages?|points?|items?|lines?|rows?|slides?|day|week|phase|part|top|first|last|next|rank)[ #]{1,2}$/i;

/** The figures of an answer in which dates, links and identifiers are already blank. */
export function* figuresIn(text: string): Generator<Figure> {
  for (const { 0: numeral, index } of matchesOf(text, FIGURE)) {
    const readings = readNumeral(numeral);
    const figure = readings.length > 0 && describe(text, index, index + numeral.length, readings);
    if (figure) yield figure;
  }
  let spelt = 0;
  for (const { value, start, end } of numberWords(text)) {
    if (++spelt > MOST_SPELT) return;
    // "Million" and "hundred" alone belong to a numeral or to a turn of phrase.
    if (/^(?:dozen|hundred|thousand|[mb]illion)/i.test(text.slice(start, end))) continue;
    const figure = describe(text, start, end, [{ value, step: 1 }]);
    if (figure) yield { ...figure, asserted: figure.asserted && value > LARGEST_SMALL_COUNT };
  }
}

export function isYear({ dimension, readings: [reading] }: Figure): boolean {
  return !dimension && reading?.step === 1 && reading.value >= 1900 && reading.value <= 2100;
}

function describe(text: string, start: number, numeralEnd: number, written: Reading[]): Figure | undefined {
  const before = (start < 30 ? "\n" : "") + text.slice(Math.max(0, start - 30), start);
  const after = text.slice(numeralEnd, numeralEnd + 30);
  const { value = 0, step = 1 } = written[0] ?? {};
  if (isLabel(value, before, after)) return undefined;

  // The first number of a range takes its scale and unit from the second.
  const range = rangeAt(text, numeralEnd);
  const money = CURRENCY_BEFORE.test(before);
  const [, hours] = /^ ?m/i.test(after) ? (HOURS_BEFORE.exec(before) ?? []) : [];
  const bareUnits = money ? [] : hours ? unitsAt("min", 0) : unitsAt(text, numeralEnd + range);
  // "5m" is a length, and "5M" or "$5m" five million.
  const scaled =
    bareUnits.length > 0 && text[numeralEnd + range] !== "M" ? undefined : scaleAt(text, numeralEnd + range);
  const units = money ? [MONEY] : scaled ? unitsAt(text, scaled.end) : bareUnits;
  const dimension = units[0]?.dimension;
  const scale = scaled?.factor ?? 1;
  const readings = written.map((reading) => ({ value: reading.value * scale, step: reading.step * scale }));
  if (/\b\d{4}[-–/]$/.test(before) && value < 100) {
    readings.push({ value: Number(before.slice(-5, -3)) * 100 + value, step });
  }
  if (hours) readings.push({ value: Number(hours) * 60 + value, step });
  const end = scaled && range === 0 ? scaled.end : numeralEnd;

  const counts = dimension === undefined || dimension === "time";
  const small = value === 0 || (counts && scale === 1 && step === 1 && value <= LARGEST_SMALL_COUNT);
  const idiom = (value === 100 && dimension === "percent") || (value === 24 && after.startsWith("/7"));
  const advice = !small && dimension === "time" && isAboutWaiting(sentenceAround(text, start, end));
  const hedge = hedgeOf(before, after, range > 0);
  const label = /([a-z_]{1,30})[^a-z\d]{0,8}$/i.exec(before)?.[1] ?? "";
  const isAmount = dimension !== undefined || countsThings(after);
  return {
    start,
    end,
    readings,
    scale,
    dimension,
    units,
    isAmount,
    hedge,
    label,
    asserted: !(small || idiom || advice),
  };
}

function isLabel(value: number, before: string, after: string): boolean {
  if (/^[ -]words?\b/i.test(after)) return true;
  if (value >= 1000) return false;
  if (LINE_START.test(before) && (MARKER_END.test(after) || /#\s$/.test(before)) && !isCell(value, after)) return true;
  if (before.endsWith("[") && /^\](?![,}])/.test(after)) return true;
  if (isNamedStatus(value, before, after)) return true;
  if (/\b(?:call|dial)\W{1,3}$|\b(?:911|112|999) or $/i.test(before)) return true;
  return value <= 100 && LABEL_BEFORE.test(before);
}

/** A table's first cell numbers its row only if it is a modest whole number. */
function isCell(value: number, after: string): boolean {
  return /^ ?\|/.test(after) && !(Number.isInteger(value) && value <= 100);
}

function hedgeOf(before: string, after: string, opensRange: boolean): Figure["hedge"] {
  if (/^(?:\+|'?s\b|多)/.test(after)) return "above";
  const [hedge] = HEDGES.find(([, words]) => words.test(before)) ?? [];
  return hedge ?? (opensRange || RANGE_FROM.test(before) ? "either" : undefined);
}
