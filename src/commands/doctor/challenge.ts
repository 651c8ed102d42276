import { randomInt } from "node:crypto";
import type { Reply, Turn, Verdict } from "../../core/index.ts";
import type { Answer, Sent } from "./answer.ts";
import type { HopClient } from "./hop-client.ts";

/** What is wrong, and what to do about it. */
export interface Defect {
  rule: string;
  message: string;
}

interface Miss {
  answer: Answer;
  /** Damage that a model's lack of skill does not explain. */
  defect?: Defect;
}

/** Asks the model, with fresh values, to show that something arrived. `undefined` when it did. */
export type Challenge = (client: HopClient) => Promise<Miss | undefined>;

/** A challenge that the model has missed every time. If it meets it one hop further in, this hop has the defect. */
interface Suspicion extends Defect {
  challenge: Challenge;
  misses: number;
}

export interface ProbeOutcome {
  verdict: Verdict;
  message: string;
  rule?: string;
  /** The answer that showed it, or else the request that got none. */
  answer?: Answer;
  unanswered?: Sent;
  suspicion?: Suspicion;
  skipped?: true;
  /** Of an inconclusive probe: token counts show that the tools arrive, though no call came back. */
  hasArrived?: boolean;
}

export type Comparison = "works" | "broken" | "undecided";

export const TRIES = 6;
const MOST_ROUNDS = 3 * TRIES;

export function passed(message: string): ProbeOutcome {
  return { verdict: "pass", message };
}

export function failed({ rule, message }: Defect, answer: Answer): ProbeOutcome {
  return { verdict: "fail", rule, message, answer };
}

export function skipped(why: string): ProbeOutcome {
  return { verdict: "inconclusive", message: `Not probed. ${why}`, skipped: true };
}

/** The misses of up to `times` tries. `undefined` as soon as one succeeds. */
export async function missesOf(challenge: Challenge, client: HopClient, times: number): Promise<Miss[] | undefined> {
  const misses: Miss[] = [];
  while (misses.length < times) {
    const miss = await challenge(client);
    if (!miss) return undefined;
    misses.push(miss);
  }
  return misses;
}

/**
 * Takes turns between a suspect, which has already missed `misses` times, and a control. The suspect is `broken` when
 * the control succeeds six times before it does once. If both are equally flaky, that happens about once in a thousand.
 */
export async function compareWithControl(
  suspectMisses: () => Promise<unknown>,
  controlMisses: () => Promise<unknown>,
  misses: number,
): Promise<Comparison> {
  let successes = 0;
  for (let round = 1; round <= MOST_ROUNDS; round++) {
    if (round > misses && !(await suspectMisses())) return "works";
    if (!(await controlMisses())) successes++;
    if (successes === TRIES) return "broken";
    if (round === TRIES && successes === 0) break;
  }
  return "undecided";
}

/** Letters and digits by turns, so that it spells no word and no filter takes it for a phone number. */
export function freshCode(): string {
  const pick = (from: string): string => from.charAt(randomInt(from.length));
  return Array.from({ length: 4 }, () => pick("ACDEFHKMNPRTWXY") + pick("23456789")).join("");
}

export function mentions({ text, reasoning, calls }: Reply, value: string): boolean {
  const said = [text, reasoning, ...calls.map((call) => call.arguments)].join("\n");
  return said.toLowerCase().includes(value.toLowerCase());
}

export function echoTurns(code = freshCode()): Turn[] {
  return [user(`Reply with only this code: ${code}`)];
}

export function user(text: string): Turn {
  return { role: "user", text };
}
