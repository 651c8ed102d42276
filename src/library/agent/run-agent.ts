import {
  type Budget,
  BudgetExceeded,
  type CallRecord,
  type Finding,
  isBlank,
  isError,
  type Reply,
  untilAborted,
  validate,
} from "../../core/index.ts";
import { overBudget } from "../../judge/index.ts";
import { fetchThrough } from "../fetch/guarded-fetch.ts";
import { notify } from "../fetch/notify.ts";
import { settingsFrom } from "../fetch/options.ts";
import { guardAnswer } from "../output/guard-output.ts";
import { Chat } from "./chat.ts";
import { type AgentOptions, agentOptions, budgetOf } from "./options.ts";
import { type AgentResult, Stop, type Trace } from "./result.ts";
import { Toolbox } from "./toolbox.ts";

/** A bounded tool loop. It rejects only for a mistake in the calling code: whatever else goes wrong is in the result. */
export async function runAgent(options: AgentOptions): Promise<AgentResult> {
  validate(agentOptions(), options, "runAgent: options");
  const { guard = {} } = options;
  const trace: Trace = { modelCalls: 0, toolCalls: [], findings: [] };
  const report = (finding: Finding): void => {
    trace.findings.push(finding);
    notify(guard.onFinding, finding);
  };
  const budget = budgetOf(options);
  const finished = new AbortController();
  const signal = AbortSignal.any([budget.signal, finished.signal, ...(options.signal ? [options.signal] : [])]);

  try {
    return { ok: true, text: await loop(options, { budget, signal, trace, report }), ...trace };
  } catch (thrown) {
    const { reason, error } = stopFor(thrown, options.signal);
    if (reason === "over-budget") report(overBudget(error, "it"));
    // Copies, since a tool that ignores its signal may yet end.
    const toolCalls = trace.toolCalls.map((call) => ({ ...call }));
    return { ok: false, reason, error, ...trace, toolCalls, findings: [...trace.findings] };
  } finally {
    finished.abort();
  }
}

interface Run {
  budget: Budget;
  signal: AbortSignal;
  trace: Trace;
  report(finding: Finding): void;
}

async function loop(options: AgentOptions, run: Run): Promise<string> {
  const { guard = {}, output } = options;
  const { budget, signal, trace, report } = run;
  const toolbox = new Toolbox(options, report);
  const chat = new Chat(options, toolbox.definitions);
  // Half an answer must not pass for a whole one.
  const rules = { "truncated-reply": "error", ...guard.rules } as const;
  const settings = { ...settingsFrom({ ...guard, rules, dateLine: true }), knownResults: toolbox.results };
  let lastRecord: CallRecord | undefined;
  const send = fetchThrough(settings, {
    onRecord(record) {
      lastRecord = record;
    },
    // The policy lets a probe outlive the call that caused it. Nothing may outlive a run.
    fetch: (url, init) =>
      (guard.fetch ?? fetch)(url, { ...init, signal: AbortSignal.any([signal, init?.signal ?? signal]) }),
    onFinding(finding) {
      // The toolbox has already reported on each result.
      if (finding.rule !== "tool-failure" || finding.tool === undefined) report(finding);
    },
  });

  const ask = (): Promise<Reply> =>
    untilAborted(signal, (own) => {
      budget.spendCall();
      trace.modelCalls++;
      return chat.ask(send, own, () => lastRecord);
    });
  let reply = await ask();
  while (reply.calls.length > 0) {
    chat.answer(await toolbox.runRound(reply.calls, { budget, signal, toolCalls: trace.toolCalls }));
    reply = await ask();
  }

  const { text } = reply;
  if (isBlank(text) || reply.refusal || reply.finish === "filtered" || reply.finish === "paused") {
    const how = reply.refusal ? "refused" : `ended with ${JSON.stringify(reply.finishReason ?? "no finish reason")}`;
    throw new Stop("no-answer", `The model gave no whole answer: it ${how}.`);
  }
  if (!output) return text;

  const guarded = await untilAborted(signal, () => guardAnswer(text, output, { request: chat.request, settings }));
  const { initialVerdict, shapingApplied, finalVerdict, disposition } = guarded;
  trace.output = { initialVerdict, shapingApplied, finalVerdict, disposition };
  if (guarded.ok) return guarded.text;
  const errors = guarded.findings.filter(isError);
  for (const finding of errors) report(finding);
  throw new Stop("suppressed", errors.map(({ message }) => message).join(" "));
}

function stopFor(thrown: unknown, callers: AbortSignal | undefined): Stop {
  if (thrown instanceof Stop) return thrown;
  if (thrown instanceof BudgetExceeded) return new Stop("over-budget", thrown);
  if (callers?.aborted) return new Stop("aborted", new Error("The run was aborted.", { cause: callers.reason }));
  throw thrown;
}
