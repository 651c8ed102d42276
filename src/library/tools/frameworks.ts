import { asArray, asString, type JsonObject, UsageError } from "../../core/index.ts";
import { isStream } from "./client-response.ts";
import type { Contract } from "./contract.ts";
import { contractAround, markChecked } from "./nesting.ts";
import { callWithRetries, type Invocation } from "./retries.ts";

type Method = (...args: unknown[]) => unknown;

/** What OpenAI Agents tells a model whose arguments were wrong, so that it can correct them. */
const BAD_ARGUMENTS = /^An error occurred while running the tool\. Please try again\. Error: InvalidToolInputError\b/;

/** A copy of a framework's tool in which the one method that does the work is checked. */
export function checkedTool(tool: JsonObject, contract: Contract): object {
  // A LangChain tool has an `invoke` too, which validates, fires callbacks and builds a message around `_call`.
  const keys = tool.lc_runnable ? ["_call"] : ["execute", "invoke"];
  const key = keys.find((each) => typeof tool[each] === "function");
  if (!key) {
    throw new UsageError(
      "checked: pass a function, an AgentTool, or a tool of the AI SDK, OpenAI Agents or LangChain that runs in this process.",
    );
  }
  const terms = contractAround(tool[key] as Method, contract);
  const method = async (...args: unknown[]): Promise<unknown> => {
    const run = async (): Promise<unknown> => finalResult(tool, await (tool[key] as Method)(...args));
    const invocation: Invocation = { name: asString(tool.name), input: args[0], args, run };
    if (key === "invoke") Object.assign(invocation, { input: args[1], isExempt: hasBadArguments });
    if (tool.responseFormat === "content_and_artifact") return withArtifact(invocation, terms);
    return (await callWithRetries(invocation, terms)).value;
  };
  return Object.create(Object.getPrototypeOf(tool), {
    ...Object.getOwnPropertyDescriptors(tool),
    [key]: {
      value: markChecked(method),
      enumerable: Object.hasOwn(tool, key) || key !== "_call",
      writable: true,
      configurable: true,
    },
  });
}

function hasBadArguments(result: unknown): boolean {
  return BAD_ARGUMENTS.test(asString(result) ?? "");
}

/** Of LangChain's pair, only the first half goes to the model. */
async function withArtifact(invocation: Invocation, contract: Contract): Promise<unknown[]> {
  let pair: unknown[] = [];
  const run = async (): Promise<unknown> => {
    pair = asArray(await invocation.run());
    return pair[0];
  };
  const { value } = await callWithRetries({ ...invocation, run }, contract);
  return [value, ...pair.slice(1)];
}

/** A tool may yield its progress. The result is what it returns (LangChain) or yields last (the AI SDK). */
async function finalResult(tool: JsonObject, result: unknown): Promise<unknown> {
  // Only the AI SDK takes any stream for progress. Elsewhere one that is no generator holds pieces of the data.
  if (!isStream(result) || !("next" in result || "inputSchema" in tool)) return result;
  const steps = result[Symbol.asyncIterator]();
  for (let last: unknown; ; ) {
    const { done, value } = await steps.next();
    if (done) return value ?? last;
    last = value;
  }
}
