import { asObject } from "../../core/index.ts";
import { assertContract, type Contract } from "./contract.ts";
import { checkedTool } from "./frameworks.ts";
import { contractAround, markChecked } from "./nesting.ts";
import { callWithRetries } from "./retries.ts";

/** A `Response` is read, and only a schema can say what it holds. */
type Read<Result> = Result extends { status: number; arrayBuffer(): unknown } ? unknown : Result;

/** An `AgentTool`, or a tool of the AI SDK, OpenAI Agents or LangChain. */
type ToolObject = { execute?: unknown } | { invoke: unknown };

/** Names that a function gets from the property it is written under, and that say nothing about the tool. */
const SLOT_NAME = /^(?:execute|exec|run|invoke|func|handler|default)?$/;

/**
 * Makes a function or a tool give good data, or throw `ToolFailure`.
 *
 * @example
 * const sales = checked(() => fetch(url), { schema: Sales, retries: 2 });
 */
export function checked<Args extends unknown[], Data>(
  fn: (...args: Args) => unknown,
  contract: Contract<Data> & Required<Pick<Contract<Data>, "schema">>,
): (...args: Args) => Promise<Data>;
export function checked<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  contract?: Contract<Read<Awaited<Result>>>,
): (...args: Args) => Promise<Read<Awaited<Result>>>;
export function checked<Tool extends ToolObject, Data>(tool: Tool, contract?: Contract<Data>): Tool;
export function checked(subject: unknown, contract: Contract = {}): unknown {
  assertContract(contract);
  if (typeof subject !== "function") return checkedTool(asObject(subject), contract);

  const own = subject.name.replace(/^bound /, "");
  const name = contract.name ?? (SLOT_NAME.test(own) ? undefined : own);
  const terms = contractAround(subject, contract);
  async function checkedFunction(this: unknown, ...args: unknown[]): Promise<unknown> {
    const run = (): unknown => Reflect.apply(subject as () => unknown, this, args);
    return (await callWithRetries({ name, input: args[0], args, run }, terms)).data;
  }
  // OpenAI Agents names a tool after its function.
  return Object.defineProperty(markChecked(checkedFunction), "name", { value: name ?? own });
}
