import type { Finding, Reply } from "../core/index.ts";
import type { HeaderMap, Refusal } from "../http/index.ts";

/** How one attempt ended. After all but a `Failure` the client has its response, and nothing can follow. */
export type Result =
  | { is: "delivered" }
  /** A statement of ours went out in place of a write call. */
  | { is: "withheld" }
  | { is: "unjudged"; reason: string }
  | { is: "interrupted"; refusal: Refusal }
  | Failure;

/** An attempt of which the client has seen nothing. */
export type Failure =
  | { is: "rejected"; refusal: Refusal; finding: Finding; reply: Reply }
  | { is: "error-status"; upstream: string; status: number; headers: HeaderMap; body: Buffer }
  | { is: "unreachable"; refusal: Refusal };
