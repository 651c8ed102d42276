import type { Item, ModelRequest, Report } from "../../../core/index.ts";
import type { HeaderMap } from "../../../http/index.ts";
import type { Api, Dialect } from "../../../wire/index.ts";

/** One difference between what went into the proxy and what came out. */
export interface Change {
  direction: "request" | "reply";
  part: "status" | "header" | "body";
  /** A header's name or a JSON path. */
  path: string;
  change: "dropped" | "added" | "rewritten";
  /** Only for values that cannot be a key. */
  from?: string;
  to?: string;
}

export interface EchoItem extends Item {
  /** How often the request reached us. More than once means that the proxy retried. */
  arrivals: number;
  changes: Change[];
}

export interface EchoReport extends Report<EchoItem> {
  proxy: string;
  /** The dialect that we spoke to the proxy, and the one that it spoke to us. */
  api?: Api;
  upstreamApi?: Api;
}

export interface SeenRequest {
  dialect: Dialect;
  path: string;
  headers: HeaderMap;
  json: Buffer;
  request: ModelRequest;
}

export interface SeenResponse {
  status: number;
  headers: HeaderMap;
  bytes: Buffer;
  /** The connection broke before the body was complete. */
  isCut: boolean;
}

/** One side of the proxy. */
export interface Side {
  asked: SeenRequest;
  answered: SeenResponse;
}

/** One request and its reply, as they were on both sides of the proxy. */
export interface BothSides {
  client: Side;
  upstream: Side;
}
