import type { Exchange, ToolCall, Turn } from "../../core/exchange.ts";
import type { CallRecord } from "../../core/record.ts";
import type { HeaderMap } from "../../guard/http.ts";
import type { Delivery } from "../trials/agent.ts";

/** An HTTP request of the agent's that was no model call. */
export interface Request {
  /** Method and URL without the query, and the operation where one URL serves many. */
  endpoint: string;
  method: string;
  url: URL;
  body: Buffer;
  /** The calls that the model had just asked for, which is who probably sent it. */
  pending: ToolCall[];
}

export interface Fetched extends Request {
  status: number;
  headers: HeaderMap;
  /** As it came. */
  bytes: Buffer;
  /** Decompressed. */
  text: string;
  /** How many model calls had ended before it. */
  after: number;
}

/** All that was seen of one run of the agent. */
export interface Sighting {
  delivery: Delivery;
  records: CallRecord[];
  /** Responses that really came from their servers. */
  fetched: Fetched[];
  /** The fault took effect at least once. */
  fired: boolean;
  refusedWrite?: string;
  /** Why we ended the agent, when it was the agent's doing. */
  hung?: string;
  /** The time that the agent spent other than waiting for a model. */
  ownSeconds: number;
}

export function exchangesOf(records: CallRecord[]): Exchange[] {
  return records.flatMap(({ exchange }) => exchange ?? []);
}

/** The distinct turns that the agent put before the model, leaving out the model's own. */
export function givenTurns(records: CallRecord[]): Turn[] {
  const turns = exchangesOf(records).flatMap(({ request }) =>
    request.turns.filter((turn) => turn.role !== "assistant"),
  );
  return [...new Map(turns.map((turn) => [`${turn.role === "tool" ? turn.tool : ""} ${turn.text}`, turn])).values()];
}
