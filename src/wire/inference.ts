import querystring from "node:querystring";
import { hasModelPath } from "./dialects.ts";

// The endpoints that using a model takes. None of them lists or deletes what an account stores, or starts a job.

/** Besides model calls, these ask a model for something, and name it. */
const MODEL_WORK = [
  /\/(?:embeddings|embed|rerank|moderations|count_tokens|(?:de)?tokenize|api\/show|responses\/(?:compact|input_tokens))$/,
  /\/(?:audio\/(?:speech|transcriptions|translations)|images\/(?:generations|edits|variations))$/,
  /:(?:countTokens|computeTokens|embedContent|batchEmbedContents|predict|rawPredict)$/,
  /\/model\/.{1,2048}\/(?:invoke|count-tokens)$|\/(?:embedding|reranking|image|speech|transcription)-model$/,
];

/** A stored reply or conversation, which only someone who has its id can reach. */
const BY_ID =
  /\/(?:responses|interactions|conversations|threads)\/[^/]+(?:\/(?:cancel|(?:input_)?items|messages|runs)(?:\/[^/]+){0,2})?$/;

const OTHERS: Record<string, RegExp[]> = {
  GET: [BY_ID, /\/models(?:\/[^/]+){0,2}\/?$|\/api\/(?:tags|version|ps)$|^\/(?:health|props)?$/],
  POST: [BY_ID, /\/(?:conversations|threads)$/],
};

/** Whether a request asks a model for anything: a reply, or a count, an embedding or a picture. */
export function asksModel(method: string, pathname: string): boolean {
  return (
    hasModelPath({ method, path: pathname }) || (method === "POST" && MODEL_WORK.some((end) => end.test(pathname)))
  );
}

export function isInference(method: string, pathname: string): boolean {
  // A server may read such a path as another one than we do.
  if (/\.\.|[;?#\\]/.test(querystring.unescape(pathname))) return false;
  const others = OTHERS[method === "HEAD" ? "GET" : method] ?? [];
  return asksModel(method, pathname) || others.some((end) => end.test(pathname));
}
