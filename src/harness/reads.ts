import { asObject, parseJson } from "../core/index.ts";
import { decode, type Incoming } from "../http/index.ts";
import { withoutQuery } from "../wire/index.ts";

// Which of an agent's requests change nothing.

export const READS = new Set(["GET", "HEAD", "OPTIONS"]);

/** Endpoints that only a model's server has. */
const PROVIDER_READ =
  /(?:^\/v1|\/deployments\/[^/]+)\/embeddings$|\/v1\/(?:messages\/count_tokens|responses\/input_tokens)$|\/models\/[^/]+:(?:\w*[eE]mbedContents?|countTokens)$/;
/** Endpoints that an application may have too, so the body must name a model and give it something. */
const SHARED_READ = /\/(?:embeddings|embed|count_tokens|tokenize)$/;
const INPUTS = ["input", "prompt", "messages", "texts", "text"];

/** Whether a POST has a model embed or count something. That changes nothing, and the answer depends on the request. */
export async function isModelRead({ method, path, headers }: Incoming, raw: Buffer): Promise<boolean> {
  const pathname = withoutQuery(path);
  if (method !== "POST") return false;
  if (PROVIDER_READ.test(pathname)) return true;
  const isShow = pathname === "/api/show";
  if (!isShow && !SHARED_READ.test(pathname)) return false;
  const body = asObject(parseJson(await decode(headers, raw).then(String, () => "")));
  return typeof body.model === "string" && (isShow || INPUTS.some((name) => name in body));
}
