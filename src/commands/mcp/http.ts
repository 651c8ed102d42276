import { LRUCache } from "lru-cache";
import { messageOf, UsageError } from "../../core/index.ts";
import { headersFor } from "../../guard/index.ts";
import {
  BodyTooLarge,
  collect,
  decode,
  decodeStream,
  endToEnd,
  headerOf,
  type Incoming,
  isTransient,
  nameIn,
  type Outgoing,
  pipe,
  Refusal,
  type Responder,
  respond,
  type Send,
  type UpstreamResponse,
} from "../../http/index.ts";
import { queryOf, withoutQuery } from "../../wire/index.ts";
import { changeMessages, tooLarge } from "./frames.ts";
import { type McpGuard, McpSession, newMemory, type Tasks } from "./session.ts";

export const MCP_PATH = "/mcp";
const MAX_SESSIONS = 1000;

/** Relays Streamable HTTP between `MCP_PATH` and the server at `url`. */
export function mcpResponder(url: URL, send: Send, guard: McpGuard): Responder {
  const sessions = new LRUCache<string, McpSession>({ max: MAX_SESSIONS });
  // With no session, a task is collected in another request than the one that started it.
  const tasks: Tasks = newMemory();
  // Earlier revisions may resume an answer on a later request. Clients with no session all use the same ids.
  const sessionOf = ({ headers }: Incoming): McpSession => {
    const id = headerOf(headers, "mcp-session-id");
    const session = (id && sessions.get(id)) || new McpSession(guard, id ? undefined : tasks);
    if (id) sessions.set(id, session);
    return session;
  };

  return async (incoming, outgoing) => {
    const { method, path, signal } = incoming;
    if (withoutQuery(path).replace(/\/$/, "") !== MCP_PATH) {
      throw new Refusal(404, "not-mcp", `The MCP endpoint is ${MCP_PATH}.`);
    }
    const serverUrl = new URL(url);
    for (const [name, value] of queryOf(path)) {
      serverUrl.searchParams.append(name, value);
    }
    const headers = headersFor({ url, isPrimary: true, isTrusted: true }, incoming.headers);
    headers["accept-encoding"] = "identity";
    const session = sessionOf(incoming);
    let message: Message | undefined;
    try {
      message = incoming.body && (await readMessage(incoming, session));
      const response = await send({ url: serverUrl, method, headers, body: message?.raw, signal });
      // The handshake, in which a client names itself, is over before its session has an id.
      const id = headerOf(response.headers, "mcp-session-id");
      if (id && !sessions.has(id)) sessions.set(id, Object.assign(new McpSession(guard), { client: session.client }));
      if (isTransient(response.status))
        session.fail(`the server answered with status ${response.status}`, message?.ids ?? []);
      await answer(response, session, outgoing, guard);
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Refusal) throw error;
      if (error instanceof BodyTooLarge) throw new Refusal(502, "too-large", tooLarge("server"));
      session.fail("the server could not be reached", message?.ids ?? []);
      const text = `The exchange with ${url.origin} failed: ${messageOf(error)}. Check that the MCP server is running.`;
      throw new Refusal(502, "upstream-unreachable", text, { mayRetry: true });
    }
  };
}

interface Message {
  raw: Buffer;
  /** Of its tool calls. */
  ids: ReturnType<McpSession["fromClient"]>;
}

async function readMessage({ headers, body }: Incoming, session: McpSession): Promise<Message> {
  try {
    const raw = await collect(body);
    return { raw, ids: session.fromClient(await decode(headers, raw), nameIn(headers, "x-failloud-caller")) };
  } catch (error) {
    if (error instanceof BodyTooLarge) throw new Refusal(413, "too-large", tooLarge("client"));
    throw new Refusal(400, "not-mcp", `The request cannot be read: ${messageOf(error)}. Send it uncompressed.`);
  }
}

async function answer(
  response: UpstreamResponse,
  session: McpSession,
  outgoing: Outgoing,
  guard: McpGuard,
): Promise<void> {
  const { status, headers } = response;
  const plainHeaders = endToEnd(headers, "content-encoding", "content-length");
  if (/text\/event-stream/i.test(headerOf(headers, "content-type") ?? "")) {
    const events = changeMessages(decodeStream(headers, response.body), "sse", (json) => session.fromServer(json));
    await pipe({ status, headers: plainHeaders, body: eventStream(events, guard) }, outgoing);
    return;
  }
  const body = await collect(response.body);
  if (status >= 300 && status < 400 && headers.location) {
    const text = "The MCP server redirects, which would lead the client around the guard. Give failloud the final URL.";
    throw new Refusal(502, "upstream-redirects", text);
  }
  const json = await decode(headers, body);
  const changed = session.fromServer(json);
  if (changed === json) respond(outgoing, status, headers, body);
  else respond(outgoing, status, plainHeaders, changed);
}

async function* eventStream(events: AsyncIterable<Buffer>, { tell }: McpGuard): AsyncIterable<Buffer> {
  // A stream may stay silent for long, and Node holds the headers back until the first write.
  yield Buffer.alloc(0);
  try {
    yield* events;
  } catch (error) {
    // The client sees only a dropped connection.
    if (error instanceof UsageError) tell(tooLarge("server"));
    throw error;
  }
}
