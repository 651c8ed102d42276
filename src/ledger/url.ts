import { resolve } from "node:path";
import { UsageError } from "../core/index.ts";

export function isPostgres(url: string): boolean {
  return /^postgres(?:ql)?:\/\//.test(url);
}

/** Returns it as it is, or throws for a kind of URL that no ledger has. */
export function checkLedgerUrl(url: string): string {
  if (isPostgres(url) || !/^[a-z][\w+.-]+:/i.test(url)) return url;
  throw new UsageError(
    "The ledger must be the plain path of a SQLite file, such as data/ledger.db, or a URL that starts with postgres://.",
  );
}

/** Names the same ledger whatever the working folder becomes. */
export function resolveLedgerUrl(url = ".failloud/ledger.db"): string {
  return isPostgres(checkLedgerUrl(url)) ? url : resolve(url);
}

/** A PostgreSQL URL that is safe to print. It is cut by hand, since a stray character in a password spoils parsing. */
export function postgresLocation(url: string): string {
  // With `?` before `@`, the password may be on either side.
  if (/\?.*@/s.test(url)) return "postgres://…";
  return `postgres://${url.replace(/^\w+:\/\/(?:.*@)?/s, "").replace(/\?.*/s, "")}`;
}
