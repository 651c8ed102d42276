import { asObject, BudgetExceeded, type Finding, parseJson, type ToolCall, UsageError } from "../../core/index.ts";
import { type AttemptFailure, isTransient, thrownFailure } from "./attempt-failure.ts";
import { backOff } from "./backoff.ts";
import { isStream } from "./client-response.ts";
import { type Contract, checkData } from "./contract.ts";
import { judgeReturn } from "./judge-return.ts";
import { contextIn, throwIfCancelled } from "./tool.ts";
import { detailsOf, ToolFailure } from "./tool-failure.ts";
import { read, type ToolReturn } from "./tool-return.ts";

/** One call of a tool, which may take several attempts. */
export interface Invocation {
  name: string | undefined;
  input: unknown;
  /** All the arguments, among which there may be a signal and a budget. */
  args: readonly unknown[];
  run(): unknown;
  /** Whether a result is the framework's own message to the model, which is not judged. */
  isExempt?(result: unknown): boolean;
}

interface Success {
  /** What the tool returned, or the body of its `Response`. */
  value: unknown;
  /** The same after the schema. */
  data: unknown;
}

export async function callWithRetries(invocation: Invocation, contract: Contract): Promise<Success> {
  const { name: tool = invocation.name, retries = 0, onFinding } = contract;
  const given = contextIn(invocation.args);
  const context = { ...given, budget: contract.budget ?? given.budget };
  const call = callOf(tool, invocation.input);

  for (let attempts = 1; ; attempts++) {
    const report = (failure: AttemptFailure): void => onFinding?.(findingOf(failure, tool, attempts));
    const result = await attempt(invocation, call, contract, report);
    if ("data" in result) return result;
    throwIfCancelled(context.signal);
    const failure = result instanceof ToolFailure ? detailsOf(result) : result;
    report(failure);
    if (attempts <= retries && isTransient(failure) && (await backOff(attempts, failure, context))) continue;
    // A tool that is checked already knows best how it failed, and after how many attempts.
    const inner = attempts === 1 && result instanceof ToolFailure ? result : undefined;
    throw inner?.tool ? inner : new ToolFailure({ ...failure, tool, attempts: inner?.attempts ?? attempts });
  }
}

async function attempt(
  invocation: Invocation,
  call: ToolCall,
  contract: Contract,
  reportDoubt: (failure: AttemptFailure) => void,
): Promise<Success | AttemptFailure | ToolFailure> {
  let returned: ToolReturn;
  try {
    returned = await read(await invocation.run());
  } catch (error) {
    if (isControlFlow(error)) throw error;
    return error instanceof ToolFailure ? error : thrownFailure(error);
  }
  const { value } = returned;
  if (invocation.isExempt?.(value)) return { value, data: value };
  if (isStream(value)) {
    throw new UsageError("checked: a stream cannot be judged. Return the whole result, or the Response.");
  }
  const { failure, doubt, data } = await judged(returned, call, contract);
  if (doubt) reportDoubt(doubt);
  return failure ?? (await drilledFailure(call, contract)) ?? { value, data };
}

async function judged(
  returned: ToolReturn,
  call: ToolCall,
  contract: Contract,
): Promise<{ failure?: AttemptFailure; doubt?: AttemptFailure; data?: unknown }> {
  const found = judgeReturn(returned, call, contract);
  if (found?.confident) return { failure: found };
  const result = await checkData(returned, contract);
  return result.failure ? result : { doubt: found, data: result.data };
}

/**
 * A drill names here a tool that it cannot break from outside. If the checks let its broken result through, the tool's
 * own is returned, since the caller may rely on its type, and the drill replaces that on its way to the model.
 */
async function drilledFailure(call: ToolCall, contract: Contract): Promise<AttemptFailure | undefined> {
  const { FAILLOUD_BREAK: broken, FAILLOUD_BREAK_RESULT: text = "" } = process.env;
  return broken === call.name ? (await judged(await read(parseJson(text) ?? text), call, contract)).failure : undefined;
}

/** LangGraph pauses a run, or hands it to another agent, by throwing. */
function isControlFlow(error: unknown): boolean {
  return error instanceof BudgetExceeded || asObject(error).is_bubble_up === true;
}

/** The rule guesses a tool's purpose from its name and arguments, and would take one with no name for a shell. */
function callOf(name = "anonymous", input: unknown): ToolCall {
  try {
    return { name, arguments: typeof input === "string" ? input : JSON.stringify(input ?? {}) };
  } catch {
    return { name, arguments: "{}" };
  }
}

function findingOf(
  { kind, confident, reason, quote }: AttemptFailure,
  tool: string | undefined,
  attempt: number,
): Finding {
  const verdict = confident ? "failed" : "may have failed";
  return {
    rule: "tool-failure",
    severity: confident ? "error" : "warning",
    message: `Attempt ${attempt} of ${tool ?? "a tool"} ${verdict} (${kind}): ${reason}. Repair the tool, or change its contract if this result is good.`,
    kind,
    ...(tool && { tool }),
    ...(quote && { evidence: [{ text: quote }] }),
  };
}
