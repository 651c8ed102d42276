import { asArray, asObject, asString, clip, type JsonObject, parseJson } from "../core/index.ts";
import { collect, decode, headerOf, isSuccess, pipe, Refusal, respond, type UpstreamRequest } from "../http/index.ts";
import {
  asksModel,
  DIALECTS,
  type Edit,
  hasModelPath,
  isInference,
  splice,
  withheldBy,
  withoutQuery,
} from "../wire/index.ts";
import { type CallResult, type HttpCall, refuseCall, reportHeaders } from "./call.ts";
import { Connection } from "./connection.ts";
import { credentialsOf } from "./credentials.ts";
import { readBody } from "./read-request.ts";
import { chainFor, relayTarget } from "./route.ts";
import type { RouteMemory } from "./route-memory.ts";
import { type ChainLink, headersFor, MODEL_IN_PATH, type Upstream, urlFor } from "./upstream.ts";

const GEMINI_PATH = /^\/v1(?:alpha|beta)\/(?:models|tunedModels)\b/;
const STORED_REPLY = /\/responses\/([\w.=-]+)((?:\/(?:cancel|input_items))?)$/;
const CONVERSATION = /\/conversations(?:\/([^/]+)\/items(?:\/[^/]+)?)?$/;

interface Relayed {
  target: ChainLink;
  body: UpstreamRequest["body"];
  /** The body is not the one that the caller's headers describe. */
  isRewritten?: boolean;
  /** In place of the caller's. */
  path?: string;
  /** It is about a reply that the target made for this caller. */
  isOwn?: boolean;
}

/**
 * Passes on a request that we cannot judge, and its response. `raw` is its body, if that has been read. With many
 * callers, a credential of the config goes only with inference, and each use of it gives an `endpoint` to record.
 */
export async function relay(
  http: HttpCall,
  primary: Upstream | undefined,
  routes: RouteMemory,
  raw?: Buffer,
): Promise<CallResult> {
  const { incoming, dialect } = http;
  const { method, path } = incoming;
  const conversation = method === "POST" || method === "DELETE" ? CONVERSATION.exec(withoutQuery(path)) : null;
  const change = conversation && (await readBody(incoming, http.claim));
  const special = raw ? undefined : ((await forAlias(http, primary)) ?? (await forStoredReply(http, primary, routes)));
  const { target, body, isRewritten } = special ?? {
    target: relayTarget(http.settings, primary),
    body: raw ?? change?.raw ?? incoming.body,
  };
  const isLent = !routes.hasOneOwner && credentialsOf(target).length > 0;
  const isOther = !hasModelPath(incoming);
  const endpoint = isLent && isOther ? `${method} ${clip(withoutQuery(path), 200)}` : undefined;
  const isAllowed = isInference(method, withoutQuery(path)) || (special?.isOwn && method === "DELETE");
  if (isLent && (!isAllowed || incoming.headers["x-http-method-override"])) {
    const message =
      "The gateway's own key is only for inference. Send this request to the provider, with a key of yours.";
    return { endpoint, ...refuseCall(http, new Refusal(403, "not-inference", message)) };
  }

  const headers = headersFor(target, incoming.headers, dialect?.api ?? (GEMINI_PATH.test(path) ? "gemini" : undefined));
  if (isRewritten && Buffer.isBuffer(body)) {
    delete headers["content-encoding"];
    headers["content-length"] = String(body.length);
  }
  const request = { url: urlFor(target, special?.path ?? path), method, headers, body };
  const result = await new Connection(http, target).run(request, async (response) => {
    if (!change || !isSuccess(response.status)) await pipe(response, http.outgoing);
    else {
      const bytes = await collect(response.body);
      await keepChange(
        http,
        conversation[1],
        change.json,
        await decode(response.headers, bytes).catch(() => undefined),
      );
      respond(http.outgoing, response.status, response.headers, bytes);
    }
    return { is: "answered" };
  });
  const attempts = [result.attempt];
  if (result.is === "unreachable") {
    return { endpoint, attempts, ...refuseCall(http, result.refusal, reportHeaders([], attempts)) };
  }
  const reason = dialect
    ? `The body is not a request of the ${dialect.api} API.`
    : isOther
      ? "The request is no model call."
      : "The call is in no dialect that failloud reads.";
  return { endpoint, attempts, ...(result.is === "ended" ? result.ending : { outcome: "unjudged", reason }) };
}

/** A conversation is started, or added to, outside model calls too. What is deleted from it leaves it unknown. */
async function keepChange(http: HttpCall, known?: string, sent?: Buffer, got?: Buffer): Promise<void> {
  const { incoming, history } = http;
  const fieldsOf = (json?: Buffer): JsonObject => asObject(parseJson(json?.toString() ?? ""));
  const conversation = known ?? asString(fieldsOf(got).id);
  const request = DIALECTS["openai-responses"].readRequest({ conversation, input: fieldsOf(sent).items }, "");
  if (!conversation || !request) return;
  const whole = known ? await history.restore(incoming, request) : request;
  const isUnseen =
    !sent || incoming.method === "DELETE" || Boolean(known ? whole.hiddenHistory : request.stored?.items?.length);
  await history.keep(http, { ...whole, hiddenHistory: isUnseen });
}

/** A request about a stored reply goes to the upstream that made it. */
async function forStoredReply(
  { incoming, settings }: HttpCall,
  primary: Upstream | undefined,
  routes: RouteMemory,
): Promise<Relayed | undefined> {
  const pathname = withoutQuery(incoming.path);
  const match = STORED_REPLY.exec(pathname);
  if (!match || asksModel(incoming.method, pathname)) return undefined;
  const [, given = "", action] = match;
  const id = withheldBy(given)?.id ?? given;
  const aliases = settings.models ? Object.keys(settings.models) : [""];
  const links = aliases.flatMap((alias) => chainFor(settings, primary, alias));
  const maker = await routes.makerOf(incoming, id, links);
  const target = maker ?? relayTarget(settings, primary);
  const base = target.isPrimary ? pathname.slice(0, match.index) : "";
  const path = `${base}/responses/${id}${action}${incoming.path.slice(pathname.length)}`;
  return { target, path, body: incoming.body, isOwn: maker !== undefined };
}

/** A count or an embedding that names an alias goes to the start of that alias's chain, under the model's real name. */
async function forAlias(
  { incoming, settings, claim }: HttpCall,
  primary: Upstream | undefined,
): Promise<Relayed | undefined> {
  const pathname = withoutQuery(incoming.path);
  const isUpload = headerOf(incoming.headers, "content-type")?.startsWith("multipart/");
  if (!settings.models || isUpload || !asksModel(incoming.method, pathname)) return undefined;
  const { raw, json } = await readBody(incoming, claim);
  const body = asObject(parseJson(json?.toString() ?? ""));
  const alias = MODEL_IN_PATH.exec(pathname)?.[0] ?? asString(body.model) ?? "";
  const [target] = Object.hasOwn(settings.models, alias) ? chainFor(settings, primary, alias) : [];
  if (!target) return { target: relayTarget(settings, primary), body: raw };
  if (!json || target.model === undefined) return { target, body: raw };

  // Gemini names the model again in each request that the body wraps.
  const holders = [
    { path: [], holder: body },
    { path: ["generateContentRequest"], holder: body.generateContentRequest },
    ...asArray(body.requests).map((holder, index) => ({ path: ["requests", index], holder })),
  ];
  const edits = holders.flatMap(({ path, holder }): Edit[] => {
    const prefix = ["", "models/"].find((each) => asObject(holder).model === each + alias);
    return prefix === undefined ? [] : [{ op: "set", path: [...path, "model"], value: prefix + target.model }];
  });
  return { target, body: splice(json, edits), isRewritten: true };
}
