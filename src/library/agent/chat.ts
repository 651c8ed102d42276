import {
  allFindings,
  asObject,
  type CallRecord,
  clip,
  isError,
  type JsonObject,
  type ModelRequest,
  parseJson,
  type Reply,
  type Tool,
  type ToolResult,
  type Turn,
} from "../../core/index.ts";
import { headersFor, parseUpstreamUrl, urlFor } from "../../guard/index.ts";
import { DIALECTS, type Dialect, errorIn, readWholeReply, splice } from "../../wire/index.ts";
import { headersOf } from "../fetch/send.ts";
import type { AgentOptions } from "./options.ts";
import { Stop } from "./result.ts";

/** One conversation with a model. Its request only ever grows, so every call carries the tools. */
export class Chat {
  readonly #dialect: Dialect;
  readonly #url: URL;
  readonly #headers: Headers;
  #json: Buffer;
  #lastReply: JsonObject = {};

  constructor({ model, system, history = [], prompt }: AgentOptions, tools: Tool[]) {
    const { api = "openai-chat", key, headers } = model;
    this.#dialect = DIALECTS[api];
    const turns: Turn[] = [
      ...(system ? [{ role: "system", text: system } as const] : []),
      ...history.map(
        ({ role, content: text }): Turn =>
          role === "user" ? { role, text } : { role, text, calls: [], serverActions: [] },
      ),
      { role: "user", text: prompt },
    ];
    const request: ModelRequest = { model: model.name, turns, tools, toolChoice: "auto", stream: false };
    const { path, body } = this.#dialect.writeRequest(request);
    this.#json = Buffer.from(JSON.stringify({ ...body, ...model.extraBody }));

    const target = {
      key: key?.trim(),
      headers: Object.fromEntries(new Headers(headers)),
      url: parseUpstreamUrl(model.url),
      isPrimary: true,
      isTrusted: true,
    };
    this.#url = urlFor(target, path, this.#dialect);
    this.#headers = headersOf(
      headersFor(target, { "content-type": "application/json", ...this.#dialect.requiredHeaders }, api),
    );
  }

  /** The conversation before the latest reply. */
  get request(): ModelRequest {
    const request = this.#dialect.readRequest(this.#body, this.#url.pathname);
    if (!request) throw new Error("failloud cannot read its own request. Please report this bug.");
    return request;
  }

  /** `lastRecord` gives the guard's record of the call, once its response has been read. */
  async ask(send: typeof fetch, signal: AbortSignal, lastRecord: () => CallRecord | undefined): Promise<Reply> {
    const response = await send(this.#url, { method: "POST", headers: this.#headers, body: this.#json, signal });
    const text = await response.text();
    const body = asObject(parseJson(text.trim()));
    if (!response.ok) throw failureOf(response.status, errorIn(body) ?? text, lastRecord());
    this.#lastReply = body;
    return readWholeReply(this.#dialect, body);
  }

  /** Adds the latest reply, as the provider wrote it, and the results of its calls. */
  answer(results: ToolResult[]): void {
    this.#json = splice(this.#json, this.#dialect.addReply(this.#lastReply));
    this.#json = splice(this.#json, this.#dialect.addTurns(this.#body, results));
  }

  get #body(): JsonObject {
    return asObject(parseJson(this.#json.toString()));
  }
}

/** The code of the guard's own error is a rule's id when it was the reply that failed. */
function failureOf(status: number, said: string, record: CallRecord | undefined): Stop {
  if (!record?.refusal)
    return new Stop("model-failed", `The model's server answered with status ${status}: ${clip(said, 500)}`);
  const isRejected = allFindings(record).some((finding) => finding.rule === record.refusal && isError(finding));
  return new Stop(isRejected ? "rejected" : "model-failed", said);
}
