import type { StandardSchemaV1 } from "@standard-schema/spec";
import {
  type AttemptFailure,
  type Contract,
  checked,
  detailsOf,
  markChecked,
  ToolFailure,
  textOf,
} from "../library/index.ts";
import type { Call } from "./call.ts";

interface Given {
  name: string;
  input: unknown;
  /** The function is checked already. */
  isChecked: boolean;
  /** Its schema and its functions are only placeholders. */
  contract: Contract;
}

/** What the tool gave. Python holds the thing itself, which JSON would spoil. */
interface Returned {
  held: number;
  value?: unknown;
  /** The size of a value that is bytes, or that shows nothing of itself. */
  opaque?: number;
  isStream?: true;
  response?: { status: number; headers: Record<string, string>; body: string };
  failure?: AttemptFailure & { tool?: string; attempts: number };
}

/** How Python finds a value. JSON travels as its text, since it may hold integers above 2^53. */
type Reference = { held: number } | { json: string } | { value: unknown };

export async function runChecked(call: Call, { name, input, isChecked, contract }: Given): Promise<object> {
  /** The last text that may have been parsed as JSON. */
  let source: string | undefined;
  let bodyHeld: number | undefined;

  function refer(data: unknown): Reference {
    const held = Buffer.isBuffer(data) ? bodyHeld : call.held.get(data);
    if (held !== undefined) return { held };
    return source === undefined || data === source ? { value: data ?? null } : { json: source };
  }

  async function run(): Promise<unknown> {
    call.held.clear();
    source = undefined;
    const { held, value, opaque, isStream, response, failure } = await call.ask<Returned>("run");
    if (failure) throw new ToolFailure({ ...failure, cause: call.standIn({}, held) });
    if (isStream) return { [Symbol.asyncIterator]: true };
    if (!response) return call.standIn(opaque === undefined ? value : new Uint8Array(Math.min(opaque, 1)), held);
    const body = Buffer.from(response.body, "base64");
    const headers = { get: (header: string) => response.headers[header] ?? null };
    bodyHeld = held;
    if (body.length > 0) source = await textOf(body, response.headers["content-type"]);
    // Node's own class takes long to load, and refuses some statuses.
    return { status: response.status, headers, body: [body], arrayBuffer: () => body };
  }

  async function validate(payload: unknown): Promise<StandardSchemaV1.Result<unknown>> {
    const { held, issues } = await call.ask<{ held: number; issues?: StandardSchemaV1.Issue[] }>(
      "schema",
      refer(payload),
    );
    if (typeof payload === "string") source = payload;
    return issues ? { issues: call.standIn(issues, held) } : { value: call.standIn({}, held) };
  }

  const { schema, accept, maxAge, onFinding } = contract;
  const terms: Contract = {
    ...call.revive(contract),
    ...(schema && { schema: { "~standard": { version: 1, vendor: "pydantic", validate } } }),
    ...(accept && { accept: (data) => call.ask("accept", refer(data)) }),
    ...(maxAge?.since && { maxAge: { ...maxAge, since: (data) => call.ask("since", refer(data)) as never } }),
    // If it raises, Python ends the call itself.
    ...(onFinding && { onFinding: (finding) => void call.ask("onFinding", finding).catch(() => {}) }),
  };
  const tool: (input: unknown, context: object) => unknown = Object.defineProperty(run, "name", { value: name });
  try {
    return { data: refer(await checked(isChecked ? markChecked(tool) : tool, terms)(input, { signal: call.signal })) };
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    const { message, tool, attempts, cause } = error;
    return { message, cause: refer(cause), failure: { ...detailsOf(error), tool, attempts, cause: undefined } };
  }
}
