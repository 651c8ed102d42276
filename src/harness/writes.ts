import { type Exchange, parseJson, type ToolCall } from "../core/index.ts";
import { isWrite, type RuleSettings } from "../judge/index.ts";
import { READS } from "./reads.ts";
import { rolesIn, valuesIn } from "./tool-roles.ts";

/** A request of the agent's that passed the proxy. */
export interface SeenRequest {
  method: string;
  url: URL;
  body: Buffer;
  /** The tool calls that the model had just asked for. One of them probably sent this request. */
  pending: ToolCall[];
}

/** What the first run of an agent wrote, which later runs must not write again. */
export class Writes {
  /** A write that the provider ran by itself. */
  readonly hosted?: string;
  readonly #settings: RuleSettings;
  readonly #results: { tool?: string; args?: string; text: string }[];
  /** Tools that write over HTTP, which the proxy holds back, and those that only pass on the turn or the answer. */
  readonly #harmless: Set<string>;

  constructor(exchanges: Exchange[], output: string, requests: SeenRequest[], settings: RuleSettings) {
    this.#settings = settings;
    this.hosted = exchanges
      .flatMap(({ reply }) => reply?.serverActions ?? [])
      .find((name) => isWrite({ name, arguments: "" }, settings));
    this.#results = exchanges.flatMap(({ request }) =>
      request.turns.flatMap((turn) =>
        turn.role === "tool" ? { tool: turn.tool, args: turn.call?.arguments, text: turn.text } : [],
      ),
    );
    const senders = requests.flatMap((request) => {
      const fitting = request.pending.filter((call) => isWrite(call, settings) && carries(request, call));
      const names = [...new Set(fitting.map(({ name }) => name))];
      return names.length === 1 ? names : [];
    });
    this.#harmless = new Set([...senders, ...rolesIn(exchanges, output).keys()]);
  }

  mustHold(call: ToolCall): boolean {
    return !this.#harmless.has(call.name) && isWrite(call, this.#settings);
  }

  /** What the model is told of a call that was held back. */
  resultOf({ name, arguments: args }: ToolCall): string {
    const own = this.#results.filter(({ tool }) => tool === name);
    const same = own.findLast((result) => result.args === args);
    return (
      (same ?? own.findLast((result) => isWrite({ name, arguments: result.args ?? "" }, this.#settings)))?.text ?? "OK"
    );
  }
}

/** Whether a request is the call's own write. Telemetry holds its arguments too, but beside the tool's name. */
function carries({ method, url, body }: SeenRequest, call: ToolCall): boolean {
  if (READS.has(method)) return false;
  const text = body.toString();
  if (text.includes(call.name)) return /"jsonrpc"/.test(text) && parseJson(text) !== undefined;
  const letters = (part: string): string => part.replace(/\\[nrt]|%[\da-f]{2}|[^\p{L}\d]/giu, "").toLowerCase();
  const sent = letters(url.pathname + url.search + text);
  const values = valuesIn(call).map(letters);
  const telling = values.some((value) => value.length > 3) ? values.filter((value) => value.length > 3) : [];
  // With no argument to go by, the path must name what the tool is named for.
  const nouns = call.name.split(/[\W_]+|(?=\p{Lu})/u).map(letters);
  return (
    telling.some((value) => sent.includes(value.slice(0, 40))) ||
    nouns.some((noun) => noun.length > 3 && letters(url.pathname).includes(noun))
  );
}
