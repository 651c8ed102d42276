// Runs in a thread of the `JudgePool`.
import { runInNewContext } from "node:vm";
import { type AnsweredExchange, asObject, type Reply } from "../core/index.ts";
import {
  type Failure,
  type JudgeSettings,
  judgeReply,
  judgeRequest,
  OverBudget,
  ResultCache,
  stepsOf,
  whyUnjudged,
} from "../judge/index.ts";
import { type Api, DIALECTS, readWholeReply } from "../wire/index.ts";

export interface Task<E = AnsweredExchange> {
  exchange: E;
  settings: JudgeSettings;
  /** For each rule. */
  budgetMs: number;
}

const resultCache = new ResultCache();

export function read({ api, buffer }: { api: Api; buffer: ArrayBuffer }): Reply {
  return readWholeReply(DIALECTS[api], Buffer.from(buffer).toString());
}

/** Also says how each step ended, by its turn, so that nobody has to read the results again. */
export function request(task: Task<Pick<AnsweredExchange, "request">>): ReturnType<typeof judgeRequest> & {
  failures: Map<number, Failure | undefined>;
} {
  const settings = settingsOf(task);
  const judgement = judgeRequest(task.exchange, settings);
  const hasSteps = !judgement.crashes.some(({ rule }) => rule === "tool-failure");
  const steps = hasSteps ? within(task.budgetMs, () => stepsOf(task.exchange.request, settings)) : [];
  return { ...judgement, failures: new Map(steps.map(({ turn, failure }) => [turn, failure])) };
}

export function reply(task: Task): ReturnType<typeof judgeReply> & { unjudged?: string } {
  const settings = settingsOf(task);
  return { ...judgeReply(task.exchange, settings), unjudged: whyUnjudged(task.exchange, settings) };
}

function settingsOf({ settings, budgetMs }: Task<unknown>): JudgeSettings {
  return { ...settings, resultCache, runCheck: (check) => within(budgetMs, check) };
}

/** Only `vm` can end work in the middle, a regular expression included, and leave the thread alive. */
function within<T>(timeout: number, work: () => T): T {
  try {
    return runInNewContext("work()", { work }, { timeout });
  } catch (error) {
    throw asObject(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? new OverBudget() : error;
  }
}
