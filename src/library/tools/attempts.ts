import { asObject, BudgetExceeded, type Finding, type ToolCall, UsageError } from "../../core/index.ts";
import { backOff } from "./backoff.ts";
import { isStream } from "./client-response.ts";
import { applyTerms, type Contract } from "./contract.ts";
import { type Fault, isTransient, thrownFault } from "./fault.ts";
import { judgeReading } from "./judge-reading.ts";
import { type Reading, read } from "./reading.ts";
import { contextIn, throwIfCancelled } from "./tool.ts";
import { faultOf, ToolFailure } from "./tool-failure.ts";

/** One call of a tool, which may take several attempts. */
export interface Invocation {
  name: string | undefined;
  input: unknown;
  /** All the arguments, among which there may be a signal and a budget. */
  args: readonly unknown[];
  run(): unknown;
  /** Whether a result is the framework's own word to the model, which is not ours to judge. */
  isSpared?(result: unknown): boolean;
}

interface Success {
  /** What the tool returned, or the body of its `Response`. */
  value: unknown;
  /** The same after the schema. */
  data: unknown;
}

export async function attemptUntilGood(invocation: Invocation, contract: Contract): Promise<Success> {
  const { name: tool = invocation.name, retries = 0, onFinding } = contract;
  const given = contextIn(invocation.args);
  const context = { ...given, budget: contract.budget ?? given.budget };
  const call = callOf(tool, invocation.input);

  for (let attempts = 1; ; attempts++) {
    const report = (fault: Fault): void => onFinding?.(findingOf(fault, tool, attempts));
    const outcome = await attempt(invocation, call, contract, report);
    if ("data" in outcome) return outcome;
    throwIfCancelled(context.signal);
    const fault = outcome instanceof ToolFailure ? faultOf(outcome) : outcome;
    report(fault);
    if (attempts <= retries && isTransient(fault) && (await backOff(attempts, fault, context))) continue;
    // A tool that is checked already knows best how it failed, and after how many attempts.
    const inner = attempts === 1 && outcome instanceof ToolFailure ? outcome : undefined;
    throw inner?.tool ? inner : new ToolFailure({ ...fault, tool, attempts: inner?.attempts ?? attempts });
  }
}

async function attempt(
  invocation: Invocation,
  call: ToolCall,
  contract: Contract,
  reportDoubt: (fault: Fault) => void,
): Promise<Success | Fault | ToolFailure> {
  let reading: Reading;
  try {
    reading = await read(await invocation.run());
  } catch (error) {
    if (isControlFlow(error)) throw error;
    return error instanceof ToolFailure ? error : thrownFault(error);
  }
  const { value } = reading;
  if (invocation.isSpared?.(value)) return { value, data: value };
  if (isStream(value)) {
    throw new UsageError("checked: a stream cannot be judged. Return the whole result, or the Response.");
  }
  const fault = judgeReading(reading, call, contract);
  if (fault?.confident) return fault;
  const outcome = await applyTerms(reading, contract);
  if (outcome.fault) return outcome.fault;
  if (fault) reportDoubt(fault);
  return { value, data: outcome.data };
}

/** LangGraph pauses a run, or hands it to another agent, by throwing. */
function isControlFlow(error: unknown): boolean {
  return error instanceof BudgetExceeded || asObject(error).is_bubble_up === true;
}

/** The rule tells a tool's job from its name and arguments. To it, a tool with no name might be a shell. */
function callOf(name = "anonymous", input: unknown): ToolCall {
  try {
    return { name, arguments: typeof input === "string" ? input : JSON.stringify(input ?? {}) };
  } catch {
    return { name, arguments: "{}" };
  }
}

function findingOf({ kind, confident, reason, quote }: Fault, tool: string | undefined, attempt: number): Finding {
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
