import type { CallOutcome, CallRecord, Intervention, Recorder, ResultRecord, Severity, Shared } from "../core/index.ts";

export interface LedgerOptions {
  /** A `postgres://` URL, or the path of a SQLite file. By default `.failloud/ledger.db`. */
  url?: string;
  /** Also store prompts, replies and evidence, with secrets blanked out. */
  bodies?: boolean;
  retentionDays?: number;
  /** Who opens it. `serve` leaves word of its retention, and `run` does so only when it was given one. */
  command?: "serve" | "run";
  /** Blanked out of every call, like its own keys. */
  secrets?: string[];
  /** Hears of each tool result that this process was the first to store. */
  onResult?(result: ResultRecord): void;
}

/** The stored calls. Times are in milliseconds since 1970. Queries reject while the database is down. */
export interface Ledger {
  /** Where it is, safe to print. */
  readonly location: string;
  readonly bodies: boolean;
  /** Set on PostgreSQL only. It may hold a password. */
  readonly postgresUrl?: string;
  /** For `createPolicy`. */
  readonly shared: Shared;
  readonly state: StateStore;
  /** Queues a call for the next batch. */
  record: Recorder;
  health(): LedgerHealth;
  /** Tries now to store what is queued. It never rejects: `health` tells how it went. */
  flush(): Promise<void>;
  /** Newest first. `cursor` is the `next` of the page before; one that is malformed is a `UsageError`. */
  calls(filter?: CallFilter, page?: CallRange): Promise<CallPage>;
  call(id: string): Promise<StoredCall | undefined>;
  /** Oldest first, without empty buckets. `since` is rounded down to a bucket, and `bucketMs` up to whole minutes. */
  overTime(range: { since: number; bucketMs: number }): Promise<Bucket[]>;
  /** The broken first, then the flaky, then those used since `since`, which is also where the counts begin. */
  tools(query: { since: number; now: number; limit: number }): Promise<Tools>;
  /** What `enforce` would have done about calls in observe mode: what it would have kept back first, then by number. */
  observed(query: { since: number; limit: number }): Promise<Observed[]>;
  /** The most recently used first. */
  upstreams(): Promise<UpstreamActivity[]>;
  /** The most recently seen values of each filter, sorted by name. */
  filterValues(): Promise<Record<keyof CallFilter, string[]>>;
  /** Who called some of the upstreams, and what was found in their replies. It reads every call of the window. */
  traffic(filter: TrafficFilter): Promise<Traffic>;
  /** Deletes what is older than the retention, and returns how many calls that was. */
  prune(now?: number): Promise<number>;
  /** Stores what is queued, or counts it as lost. It never rejects. */
  close(): Promise<void>;
}

export interface LedgerHealth {
  /** The latest write or check worked. */
  reachable: boolean;
  /** Why it did not. */
  error?: string;
  queued: number;
  /** Calls that this process gave up on storing. */
  lost: number;
  /** When this process last found its SQLite file deleted or replaced. */
  replaced?: number;
}

/** `exchange` and the findings' `evidence` are there only if bodies were on. Blanking secrets keeps offsets right. */
export type StoredCall = Omit<CallRecord, "secrets" | "crashes" | "round" | "results"> & {
  crashes: string[];
  results?: Omit<ResultRecord, "identity">[];
};

export interface CallFilter {
  rule?: string;
  /** A tool that a finding names, a reply called or a result is from. With `rule`, both must be of the same finding. */
  tool?: string;
  caller?: string;
  model?: string;
  outcome?: CallOutcome;
}

export interface CallRange {
  cursor?: string;
  limit?: number;
  /** No call from before this time. */
  since?: number;
}

export interface CallPage {
  /** Without `exchange`. */
  calls: StoredCall[];
  next?: string;
}

export interface Bucket {
  start: number;
  calls: number;
  outcomes: Partial<Record<CallOutcome, number>>;
  /** Calls with any finding, and calls with an error finding. */
  flagged: number;
  withErrors: number;
  /** `count` is the number of calls that had it. */
  findings: { rule: string; severity: Severity; count: number }[];
}

export interface Tools {
  listed: ToolHealth[];
  /** How many pairs of a tool and a caller are broken, listed or not. */
  broken: number;
  hasMore: boolean;
}

/** How one tool is doing for one caller. */
export interface ToolHealth {
  tool: string;
  caller?: string;
  /** `unknown`: its results were all doubtful, or its trouble is too old to count. */
  state: "broken" | "flaky" | "working" | "unknown";
  since?: number;
  /** For how many callers the tool is broken, when it is for this one. */
  brokenFor?: number;
  /** The results on which the state rests. */
  recent: { results: number; broken: number };
  lastGood?: number;
  /** The latest broken result: its time, its kind, and the id of the call that brought it. */
  lastBroken?: number;
  lastFailure?: string;
  call?: string;
  /** In the period: its results, and the answers that were marked or stopped on its account. */
  results: number;
  broken: number;
  marked: number;
  stopped: number;
}

/** `caller` and `tool` are "" for none. */
export type Observed = Required<Intervention> & { caller: string; calls: number };

export interface UpstreamActivity {
  upstream: string;
  /** The name that the upstream was sent, or "". */
  model: string;
  /** A reply that was judged, and had no error finding. */
  lastAnswered?: number;
  /** Such a reply with a tool call. */
  lastToolCall?: number;
  lastFailed?: number;
  /** A status, a transport error or a rule's id. */
  lastFailure?: string;
  /** The latest `tools-dropped` error. */
  lastToolsDropped?: number;
  /** When it was last tried as a fallback, however that went. */
  lastFallback?: number;
  /** The share of its recent calls that failed, and whether that has been so high that it counts as broken. */
  recent?: { failed: number; isBroken: boolean };
}

export interface TrafficFilter {
  since: number;
  upstream(name: string): boolean;
}

/** Each list is in the order in which its entries first occurred. */
export interface Traffic {
  callers: CallerTraffic[];
  rules: RuleTraffic[];
  /** Calls that went only to other upstreams. */
  elsewhere: number;
}

interface CallsOfCaller {
  /** "" for calls that name none. */
  caller: string;
  calls: number;
  first: number;
  last: number;
}

export interface CallerTraffic extends CallsOfCaller {
  withTools: number;
  withErrors: number;
}

export interface RuleTraffic extends CallsOfCaller {
  rule: string;
  severity: Severity;
}

/** Small JSON values that outlive a restart, and that replicas share. */
export interface StateStore {
  get<T>(key: string): Promise<StateEntry<T> | undefined>;
  /** Sorted by key. */
  list<T>(prefix: string): Promise<StateEntry<T>[]>;
  /** Writes only if the key is still at `version` (`undefined`: it does not exist), and says whether it did. */
  set<T>(key: string, value: T, version: number | undefined): Promise<boolean>;
  delete(key: string, version: number): Promise<boolean>;
}

export interface StateEntry<T> {
  key: string;
  value: T;
  version: number;
}
