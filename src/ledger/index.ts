export { isAhead } from "./clock.ts";
export { MAX_PAGE } from "./find-calls.ts";
export type {
  Bucket,
  CallFilter,
  CallPage,
  CallRange,
  Ledger,
  LedgerHealth,
  LedgerOptions,
  Observed,
  RuleTraffic,
  StateEntry,
  StateStore,
  StoredCall,
  ToolHealth,
  Tools,
  Traffic,
  UpstreamActivity,
} from "./ledger.ts";
export { loadLedger, loadState } from "./load.ts";
export { openLedger, readLedger } from "./open.ts";
export { importPeer, openPool } from "./postgres.ts";
export { BAD_REQUEST, failureOf } from "./rollups.ts";
export { DAY, HOUR, MINUTE } from "./tables.ts";
export { updateState } from "./update-state.ts";
export { checkLedgerUrl, isPostgres, resolveLedgerUrl } from "./url.ts";
