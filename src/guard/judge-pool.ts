import type { Tinypool } from "tinypool";
import { ALL_RULES, type AnsweredExchange, type Exchange, messageOf, type Reply } from "../core/index.ts";
import { concat, textOf } from "../http/index.ts";
import {
  type Endings,
  type JudgeSettings,
  judgeReply,
  judgeRequest,
  onlyCustomRules,
  whyUnjudged,
} from "../judge/index.ts";
import { type Dialect, readWholeReply } from "../wire/index.ts";
import type * as Worker from "./judge-worker.ts";

/** Past this weight, the slowest text that we know of would keep other calls waiting for tens of milliseconds. */
const ORDINARY = 256 * 1024;
/** Characters. Longer conversations have a thread to themselves, where they keep only each other waiting. */
const HUGE = 2_000_000;
/** Characters, which is four million tokens or more. To judge more would take a gigabyte of memory. */
const MOST = 16_000_000;
/** Bytes. To parse a larger reply would keep other calls waiting for ten milliseconds or more. */
const LARGE_REPLY = 2 * 2 ** 20;
/** A rule's budget is this, and a millisecond for so many characters: about a hundred times what it needs as a rule. */
const BASE_BUDGET_MS = 2000;
const CHARACTERS_PER_MS = 2000;
const IDLE_MS = 60_000;

type RequestJudgement = ReturnType<typeof judgeRequest> & { endings?: Endings };
type ReplyJudgement = ReturnType<typeof Worker.reply>;

/** `weight` is that of the request's body, as a `Meter` has it. */
export interface Judges {
  read(dialect: Dialect, body: Buffer): Promise<Reply>;
  request(exchange: Exchange, settings: JudgeSettings, weight: number): RequestJudgement | Promise<RequestJudgement>;
  reply(exchange: AnsweredExchange, settings: JudgeSettings, weight: number): ReplyJudgement | Promise<ReplyJudgement>;
}

/** For the library, whose files a bundler may have moved. */
export const IN_THREAD = {
  read: async (dialect, body) => readWholeReply(dialect, await textOf(body)),
  request: (exchange, settings) => judgeRequest(exchange, settings),
  reply: (exchange, settings) => ({ ...judgeReply(exchange, settings), unjudged: whyUnjudged(exchange, settings) }),
} satisfies Judges;

/** Judges an ordinary call on the spot, and a large or costly one in another thread. Threads start on first use. */
export class JudgePool implements Judges {
  readonly #lanes: { large?: Promise<Tinypool>; huge?: Promise<Tinypool> } = {};

  async read(dialect: Dialect, body: Buffer): Promise<Reply> {
    if (body.length <= LARGE_REPLY) return IN_THREAD.read(dialect, body);
    const { buffer } = await concat([body]);
    return (
      this.#lane("large")
        .then((pool) => pool.run({ api: dialect.api, buffer }, { name: "read", transferList: [buffer] }))
        // The reply has been paid for, so a thread that fails must not lose it.
        .catch(() => IN_THREAD.read(dialect, body))
    );
  }

  request(exchange: Exchange, settings: JudgeSettings, weight: number): RequestJudgement | Promise<RequestJudgement> {
    const isOrdinary = Math.max(weight, charactersIn(exchange)) <= ORDINARY;
    return isOrdinary ? judgeRequest(exchange, settings) : this.#request(exchange, settings);
  }

  reply(exchange: AnsweredExchange, settings: JudgeSettings, weight: number): ReplyJudgement | Promise<ReplyJudgement> {
    if (Math.max(weight, charactersIn(exchange)) > ORDINARY) return this.#reply(exchange, settings);
    const judged = IN_THREAD.reply(exchange, { ...settings, isHurried: true });
    return judged.crashes.some((crash) => crash.isOverBudget) ? this.#reply(exchange, settings) : judged;
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#lanes).map(async (lane) => (await lane).destroy()));
  }

  async #request(exchange: Exchange, settings: JudgeSettings): Promise<RequestJudgement> {
    const built = await this.#run("request", exchange, settings);
    const endings = new Map(exchange.request.turns.map((turn, at) => [turn, built.failures?.get(at)]));
    const custom = judgeRequest(exchange, onlyCustomRules(settings));
    return { ...joined(built, custom), labels: built.labels ?? new Map(), endings };
  }

  async #reply(exchange: AnsweredExchange, settings: JudgeSettings): Promise<ReplyJudgement> {
    const built = await this.#run("reply", exchange, settings);
    return { ...joined(built, judgeReply(exchange, onlyCustomRules(settings))), unjudged: built.unjudged };
  }

  /** Custom rules are functions, so they stay in this thread. */
  async #run(
    name: "request" | "reply",
    exchange: Exchange,
    { rules, tools, failureFields, loop, notice, cannotCorrect, providerActs, endings }: JudgeSettings,
  ): Promise<Partial<ReturnType<typeof Worker.request> & ReplyJudgement>> {
    const characters = charactersIn(exchange);
    const rule = ALL_RULES;
    if (characters > MOST) {
      const error = `the conversation has more than ${MOST / 1e6} million characters`;
      return { crashes: [{ rule, error, isOverBudget: true }] };
    }
    const task: Worker.Task<Exchange> = {
      exchange,
      settings: { rules, tools, failureFields, loop, notice, cannotCorrect, providerActs, endings },
      budgetMs: BASE_BUDGET_MS + Math.ceil(characters / CHARACTERS_PER_MS),
    };
    return this.#lane(characters > HUGE ? "huge" : "large")
      .then((pool) => pool.run(task, { name }))
      .catch((error: unknown) => ({ crashes: [{ rule, error: messageOf(error) }] }));
  }

  #lane(name: "large" | "huge"): Promise<Tinypool> {
    this.#lanes[name] ??= startLane();
    return this.#lanes[name];
  }
}

async function startLane(): Promise<Tinypool> {
  const { Tinypool } = await import("tinypool");
  const filename = new URL("./judge-worker.js", import.meta.url).href;
  // With atomics, a thread that waits for work would never collect its garbage.
  return new Tinypool({ filename, minThreads: 0, maxThreads: 1, idleTimeout: IDLE_MS, useAtomics: false });
}

function joined(built: Partial<ReplyJudgement>, custom: ReplyJudgement): ReplyJudgement {
  const { findings = [], crashes = [] } = built;
  return { findings: [...findings, ...custom.findings], crashes: [...crashes, ...custom.crashes] };
}

function charactersIn({ request, reply }: Exchange): number {
  let count = 0;
  for (const turn of reply ? [...request.turns, reply] : request.turns) {
    count += turn.text.length;
    if ("calls" in turn) for (const call of turn.calls) count += call.arguments.length;
  }
  return count + (reply?.reasoning.length ?? 0);
}
