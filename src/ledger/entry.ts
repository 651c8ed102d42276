import {
  allFindings,
  type CallRecord,
  clip,
  describeCrash,
  digest,
  type Exchange,
  type Finding,
  type ResultRecord,
  realSecrets,
  redact,
  withoutContent,
  withPieces,
} from "../core/index.ts";
import { RULES } from "../judge/index.ts";
import type { StoredCall } from "./ledger.ts";

/** A call as it is stored, in JSON. Nothing in it is secret, and its size is bounded. */
export interface Entry {
  record: string;
  exchange: string | null;
  /** The record's `round`, and the `identity` of each of its results, made its caller's and its run's own. */
  round?: string;
  identities: ResultRecord["identity"][];
}

const LONGEST_FIELD = 1000;
const LONGEST_LIST = 100;
/** Shared among the turns of one exchange. */
const BODY_CHARACTERS = 400_000;
/** Our own words, which must stay as they are whatever somebody takes for a key. */
const FIXED_FIELDS = new Set(["api", "outcome", "rule", "severity", "role", "toolChoice", "finish"]);
const BUILT_IN = new Set(RULES.map((rule) => rule.id));
const WITHHELD = "Its words may quote content, so they are stored only with `ledger.bodies`.";

export function entryOf(whole: CallRecord, bodies: boolean, configured: string[] = []): Entry {
  const { exchange, secrets } = whole;
  const results = whole.results?.map(({ identity: _identity, ...result }) => result);
  const call = { ...whole, results, round: undefined, exchange: undefined, secrets: undefined };
  const keys = realSecrets([...(secrets?.() ?? []), ...configured]);
  const stored = bodies ? { ...call, crashes: call.crashes.map(describeCrash) } : withoutQuotes(call);
  const record = serialise(stored, keys, LONGEST_FIELD, LONGEST_LIST);
  const own = (round: string): string => digest(`${whole.caller}\n${whole.run}\n${round}`);
  return {
    record,
    exchange: bodies && exchange ? bodyOf(exchange, keys) : null,
    round: whole.round && own(whole.round),
    identities: (whole.results ?? []).map(({ identity }) => identity && { ...identity, round: own(identity.round) }),
  };
}

/** Our own rules keep their quotes in `evidence`. A custom rule or an exception makes no such promise. */
function withoutQuotes(call: CallRecord): StoredCall {
  const plain = (finding: Finding): Finding =>
    BUILT_IN.has(finding.rule) ? withoutContent(finding) : { ...withoutContent(finding), message: WITHHELD };
  const custom = allFindings(call).find(({ rule, message }) => !BUILT_IN.has(rule) && call.reason?.endsWith(message));
  const foreign = call.refusal === "internal-error" ? call.refusal : custom?.rule;
  return {
    ...call,
    reason: foreign ? `${foreign}: ${WITHHELD}` : call.reason,
    findings: call.findings.map(plain),
    attempts: call.attempts.map((attempt) => ({ ...attempt, findings: attempt.findings.map(plain) })),
    crashes: call.crashes.map((crash) =>
      crash.isOverBudget ? describeCrash(crash) : `The rule ${crash.rule} threw. ${WITHHELD}`,
    ),
  };
}

function bodyOf({ request, ...rest }: Exchange, keys: string[]): string {
  const tools = request.tools?.map(({ name, builtIn }) => ({ name, builtIn }));
  const share = Math.max(200, Math.floor(BODY_CHARACTERS / (request.turns.length + 1)));
  return serialise({ ...rest, request: { ...request, tools } }, keys, share, Infinity);
}

function serialise(value: unknown, keys: string[], longestText: number, longestList: number): string {
  return JSON.stringify(value, (field, item: unknown) => {
    if (Array.isArray(item)) return item.length > longestList ? item.slice(0, longestList) : item;
    if (typeof item !== "string" || FIXED_FIELDS.has(field)) return item;
    // Evidence and some messages were cut before they came here.
    const secrets = field === "text" || item.includes("…") ? withPieces(keys) : keys;
    // A key that straddles the cut must be seen whole.
    const start = item.slice(0, longestText + LONGEST_FIELD);
    return clip(redact(start, secrets), longestText);
  });
}
