import type { Kysely } from "kysely";
import { clip, digest, type Intervention } from "../core/index.ts";

/** The newest format. docs/reference/ledger.md describes it, and `migrations.ts` builds it. */
export interface Tables {
  failloud_format: { version: number };
  /** `record` and `exchange` are JSON. */
  failloud_calls: { id: string; position: string; record: string; exchange: string | null };
  failloud_shapes: Shape & { id: string; latest: string };
  failloud_postings: { shape: string; position: string };
  failloud_names: { filter: string; name: string; latest: number };
  failloud_counts: Counted & { kind: CountKind; name: string };
  failloud_upstreams: { upstream: string; model: string; event: UpstreamEvent; latest: number; detail: string };
  /** `since` is set while it is broken, and its trouble lapses at `until`. `history` is the JSON of a `ToolHistory`. */
  failloud_tools: {
    id: string;
    tool: string;
    caller: string;
    latest: number;
    since: number | null;
    until: number;
    history: string;
  };
  failloud_tool_counts: Counted & { id: string; event: "results" | "broken" | "marked" | "stopped" };
  failloud_results: { round: string; key: string; time: number };
  failloud_observed: Counted & Required<Intervention> & { caller: string };
  failloud_state: { key: string; value: string; version: number };
  failloud_runs: { run: string; calls: number; started: number; latest: number };
  failloud_memories: { key: string; value: string; until: number };
}

/** How often something happened in the minute or hour from `start`. */
export interface Counted {
  width: number;
  start: number;
  count: number;
}

export type Db = Kysely<Tables>;

/** One combination of filter values that finds a call. An empty `rule` or `tool` stands for any. */
export interface Shape {
  rule: string;
  tool: string;
  caller: string;
  model: string;
  outcome: string;
}

export const FILTERS = ["rule", "tool", "caller", "model", "outcome"] as const;

/** The name of an `outcome` is the outcome, that of a severity a rule, and that of `flagged` the worst severity. */
type CountKind = "outcome" | "flagged" | "error" | "warning";

/** The `detail` of a `trend` is its JSON. */
export type UpstreamEvent = "answered" | "tool-call" | "failed" | "tools-dropped" | "fallback" | "trend";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Sorts as text in the order of time, and is unique even within a millisecond. */
export function positionOf(time: number, id = ""): string {
  return `${Math.max(0, Math.floor(time)).toString(36).padStart(9, "0")}-${id}`;
}

/** A name as an index can hold it: short, and without what PostgreSQL refuses in text. */
export function storable(name = ""): string {
  return clip(name, 200).replace(/[\p{Cc}\p{Cs}]/gu, "\uFFFD");
}

export function toolId(tool: string, caller: string | undefined): string {
  return digest(`${storable(tool)}\n${storable(caller)}`);
}
