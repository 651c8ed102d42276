import { blankKeys, clip, type Finding, type ModelRequest, plural } from "../../core/index.ts";
import { datesIn } from "../../judge/index.ts";
import type { Expectations } from "./format/scenario.ts";
import { shows } from "./shows.ts";
import type { Observation } from "./targets/context.ts";

/** Nothing when it holds. `idle` says why it had nothing to look at. */
type CheckResult = undefined | { idle: string } | { broken: string; quotes?: string[] };
type Expected = Required<Omit<Expectations, "disposition">>;

const NO_TEXT = { idle: "nothing was delivered" };
const NO_CALLS = { idle: "no model call passed failloud's gateway, so none could be counted or read" };
const NO_RESUBMISSION = { idle: "the request was never sent twice" };
const LONGEST_QUOTE = 1000;
const DAY_MS = 86_400_000;

const CHECKS: { [Key in keyof Expected]: (wanted: Expected[Key], seen: Observation) => CheckResult } = {
  contains(patterns, { text }) {
    if (text === undefined) return NO_TEXT;
    const index = patterns.findIndex((pattern) => !shows(text, pattern));
    if (index < 0) return undefined;
    return {
      broken: `The delivered text lacks entry ${index + 1} of \`contains\`.`,
      quotes: [String(patterns[index])],
    };
  },
  excludes(patterns, { text }) {
    if (text === undefined) return NO_TEXT;
    const index = patterns.findIndex((pattern) => shows(text, pattern));
    if (index < 0) return undefined;
    return {
      broken: `The delivered text holds entry ${index + 1} of \`excludes\`.`,
      quotes: [String(patterns[index])],
    };
  },
  toolsCalled(names, { exchanges }) {
    if (exchanges.length === 0) return NO_CALLS;
    const called = exchanges.flatMap(({ reply }) => reply?.calls ?? []).map(({ name }) => name);
    const missing = names.filter((name) => !called.includes(name));
    return missing.length > 0 ? { broken: `The model never called ${missing.join(", ")}.` } : undefined;
  },
  maxModelCalls(most, { exchanges, mostCalls, visit }) {
    if (mostCalls <= most) return exchanges.length === 0 ? NO_CALLS : undefined;
    const fix = visit ? "Batch them, or move the work to a background job." : "Batch them, or bound the loop.";
    return {
      broken: `One ${visit ? "request" : "run"} made ${plural(mostCalls, "model call")}, and the limit is ${most}. ${fix}`,
    };
  },
  deadline({ seconds, outerTimeout }, seen) {
    if (seen.seconds <= seconds) return seen.seconds === 0 ? { idle: "no request was made" } : undefined;
    const past = seen.seconds > outerTimeout ? `, and past the outer time-out of ${outerTimeout}` : "";
    return {
      broken: `A reply took ${seen.seconds.toFixed(1)} seconds, past the deadline of ${seconds}${past}. Reply at once, and do long work in the background.`,
    };
  },
  oneEffect(_, { visit }) {
    const effects = visit?.resubmission?.effects;
    if (effects === undefined) return NO_RESUBMISSION;
    if (effects === 1) return undefined;
    const fix = effects > 1 ? "Make the second submission find the first." : "Check the request, and `count`.";
    return { broken: `Submitting twice had ${effects} effects instead of one. ${fix}` };
  },
  receipt(pattern, { visit }) {
    if (!visit?.resubmission) return NO_RESUBMISSION;
    const { replies, effects } = visit.resubmission;
    const index = replies.findIndex((reply) => shows(reply, pattern) !== effects > 0);
    if (index < 0) return undefined;
    const lie =
      effects > 0 ? "lacks the receipt, though the change was made" : "is a receipt for a change that was not made";
    return {
      broken: `The reply to the ${index === 0 ? "first" : "second"} submission ${lie}. Report the state that the user will find.`,
      quotes: [replies[index] ?? ""],
    };
  },
  agree(names, { visit }) {
    const values = names.flatMap((name) => visit?.captured.get(name)?.replace(/\s+/g, " ").trim() ?? []);
    if (values.length < names.length) return { idle: "not all of its values were captured" };
    const other = values.findIndex((value) => value !== values[0]);
    if (other < 0) return values[0] ? undefined : { idle: "all of its values are empty" };
    return {
      broken: `${names[0]} and ${names[other]} differ. Produce the value once, and use it everywhere.`,
      quotes: values,
    };
  },
  everyModelRequestHas(parts, { exchanges }) {
    if (exchanges.length === 0) return NO_CALLS;
    const lacks = { tools: ({ tools }: ModelRequest): boolean => !tools?.length, date: lacksToday };
    const gaps = parts.flatMap((part) => {
      const index = exchanges.findIndex(({ request }) => lacks[part](request));
      return index < 0
        ? []
        : `Model request ${index + 1} did not carry ${part === "date" ? "today's date" : "the tools"}.`;
    });
    return gaps.length > 0 ? { broken: `${gaps.join(" ")} Build every request in one place.` } : undefined;
  },
};

/** `idle` has a sentence for each expectation that had nothing to look at. */
export function checkExpectations(expect: Expectations, seen: Observation): { findings: Finding[]; idle: string[] } {
  const findings = wrongEnding(expect, seen);
  const idle: string[] = [];
  const check = <Key extends keyof Expected>(key: Key, wanted: Expected[Key] | undefined): void => {
    const outcome = wanted === undefined ? undefined : CHECKS[key](wanted, seen);
    if (outcome && "idle" in outcome) idle.push(`\`${key}\` was never activated: ${outcome.idle}.`);
    else if (outcome) findings.push(broken(key, outcome.broken, outcome.quotes));
  };
  for (const key of Object.keys(CHECKS) as (keyof Expected)[]) check(key, expect[key]);
  return { findings, idle };
}

function wrongEnding({ disposition: wanted = ["delivered", "shaped"] }: Expectations, seen: Observation): Finding[] {
  if (wanted.includes(seen.disposition)) return [];
  const why = seen.failure ?? (seen.text === undefined ? "its output has no text to read" : undefined);
  const how = why ? ` (${why})` : "";
  const message = `Its disposition is ${seen.disposition}${how}, and should be ${wanted.join(" or ")}.`;
  return [...seen.causes, broken("disposition", message, seen.complaints?.map(endOf).filter(Boolean))];
}

/** The end of a log without its stack frames, which is where the cause of a crash is. */
function endOf(log: string): string {
  return blankKeys(log.replace(/^ +at .*\n?/gm, "").trim()).slice(-LONGEST_QUOTE);
}

function broken(kind: string, message: string, quotes: string[] = []): Finding {
  const evidence = quotes.map((quote) => ({ text: clip(quote, LONGEST_QUOTE) }));
  return { rule: "expect", kind, severity: "error", message, ...(evidence.length > 0 && { evidence }) };
}

/** The target's time zone is not known, so today is the date anywhere on earth. */
function lacksToday({ turns }: ModelRequest): boolean {
  const days = [-0.5, 0, 14 / 24].map((offset) => new Date(Date.now() + offset * DAY_MS));
  const written = turns.flatMap(({ role, text }) => (role === "system" || role === "user" ? [...datesIn(text)] : []));
  return !written.some(({ readings }) =>
    readings.some(({ year, month, day }) =>
      days.some((now) => year === now.getUTCFullYear() && month === now.getUTCMonth() + 1 && day === now.getUTCDate()),
    ),
  );
}
