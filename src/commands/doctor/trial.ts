import { randomInt } from "node:crypto";
import type { Reply, Turn, Verdict } from "../../core/index.ts";
import type { Answer, Sent } from "./answer.ts";
import type { Line } from "./line.ts";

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
export type Trial = (line: Line) => Promise<Miss | undefined>;

/** A trial that has only missed so far. If it works one hop further in, this hop has the defect. */
interface Doubt extends Defect {
  trial: Trial;
  misses: number;
}

export interface Outcome {
  verdict: Verdict;
  message: string;
  rule?: string;
  /** The request that showed it, and what came back. */
  shown?: { sent: Sent; answer?: Answer };
  doubt?: Doubt;
  skipped?: true;
  /** Of an inconclusive probe: token counts show that the tools arrive, though no call came back. */
  hasArrived?: boolean;
}

export type Contest = "works" | "lost" | "undecided";

export const TRIES = 6;
const MOST_ROUNDS = 3 * TRIES;

export function passed(message: string): Outcome {
  return { verdict: "pass", message };
}

export function failed({ rule, message }: Defect, answer: Answer): Outcome {
  return { verdict: "fail", rule, message, shown: shownBy(answer) };
}

export function skipped(why: string): Outcome {
  return { verdict: "inconclusive", message: `Not probed. ${why}`, skipped: true };
}

export function shownBy(answer: Answer): Outcome["shown"] {
  return { sent: answer.sent, answer };
}

/** The misses of up to `times` tries. `undefined` as soon as one succeeds. */
export async function missesOf(trial: Trial, line: Line, times: number): Promise<Miss[] | undefined> {
  const misses: Miss[] = [];
  while (misses.length < times) {
    const miss = await trial(line);
    if (!miss) return undefined;
    misses.push(miss);
  }
  return misses;
}

/**
 * Tries a suspect, which has already missed `misses` times, as often as a control. It is `lost` when the control
 * succeeds six times before the suspect does once, which two equally flaky ways do about once in a thousand contests.
 */
export async function contest(
  suspectMisses: () => Promise<unknown>,
  controlMisses: () => Promise<unknown>,
  misses: number,
): Promise<Contest> {
  let successes = 0;
  for (let round = 1; round <= MOST_ROUNDS; round++) {
    if (round > misses && !(await suspectMisses())) return "works";
    if (!(await controlMisses())) successes++;
    if (successes === TRIES) return "lost";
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
