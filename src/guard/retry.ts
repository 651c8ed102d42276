import { LRUCache } from "lru-cache";
import { type HeaderMap, headerOf } from "../http/index.ts";
import { type AttemptResult, mayHaveStarted } from "./result.ts";

/** Not 408 or 504: an upstream that took too long once would only double the wait. */
const PASSING_STATUSES = new Set<unknown>([429, 500, 502, 503, 529]);
/** The same errors as providers name them inside a stream. */
const PASSING_CODE = /overloaded|rate_limit|throttling|unavailable|server_?(?:error|exception)|^api_error$/i;
/** A longer wait is better spent on a fallback, or left to the client, whose own time limit we do not know. */
const LONGEST_WAIT_MS = 5000;
const USUAL_WAIT_MS = 250;

/**
 * Allows one retry for each spell of failures at an upstream. However many callers there are, and however often
 * their SDKs try again, an outage then costs the upstream one request more.
 */
export class Retries {
  readonly #failing = new LRUCache<string, true>({ max: 1000 });

  /** Hears of each attempt at `place`. Returns how long to wait before a retry, if it is worth one. */
  after(place: string, result: AttemptResult): number | undefined {
    const wait = waitAfter(result);
    if (result.is === "answered") this.#failing.delete(place);
    if (wait === undefined || wait > LONGEST_WAIT_MS || this.#failing.has(place)) return undefined;
    this.#failing.set(place, true);
    return wait;
  }
}

function waitAfter(result: AttemptResult): number | undefined {
  const usual = USUAL_WAIT_MS * (1 + Math.random());
  // A new connection mends one that was dropped. It does nothing for a server that is silent or not there.
  if (result.is === "unreachable") return result.refusal.mayRetry && mayHaveStarted(result) ? 0 : undefined;
  if (result.is === "rejected") {
    const codes = Object.values(result.judged.reply.errorCodes ?? {});
    const isPassing = codes.some((code) => PASSING_STATUSES.has(code) || PASSING_CODE.test(`${code}`));
    return isPassing ? usual : undefined;
  }
  if (result.is !== "error-status" || result.headers["x-should-retry"] === "false") return undefined;
  return PASSING_STATUSES.has(result.status) ? Math.max(0, askedWait(result.headers) ?? usual) : undefined;
}

function askedWait(headers: HeaderMap): number | undefined {
  const after = headerOf(headers, "retry-after") ?? "";
  const spellings = [
    Number.parseFloat(headerOf(headers, "retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ];
  return spellings.find(Number.isFinite);
}
