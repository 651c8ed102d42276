import { UsageError } from "../core/errors.ts";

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
