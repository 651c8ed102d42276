import type { Failure, FailureKind } from "./failure.ts";

const RETRY = "Try again once. If it fails again, tell the user that it failed.";
const ELSEWHERE = "The same call will fail again. Use another source, or tell the user that it failed.";
const MEND = "Correct the call and try again if you can. Otherwise tell the user that it failed.";

const ADVICE: Record<FailureKind, string> = {
  "declared-error": MEND,
  "error-envelope": MEND,
  "error-page": RETRY,
  "soft-404": ELSEWHERE,
  "login-wall": ELSEWHERE,
  "consent-wall": ELSEWHERE,
  "bot-challenge": ELSEWHERE,
  "script-shell": ELSEWHERE,
  "rate-limit": RETRY,
  timeout: RETRY,
  redacted: ELSEWHERE,
  "cut-off": RETRY,
  empty: RETRY,
  contract: MEND,
};

const OPENING = /^\s{0,8}\[failloud\] This tool call failed \(([a-z\d-]{1,20})\)/;

/** It depends on the kind alone, so a history is labelled alike on every request and prompt caches keep working. */
export function labelFor({ kind }: Pick<Failure, "kind">): string {
  return `[failloud] This tool call failed (${kind}). What follows is not the requested data. ${ADVICE[kind]} Do not guess or make up the data.`;
}

export function labelledKind(text: string): FailureKind | undefined {
  const kind = OPENING.exec(text)?.[1];
  return kind !== undefined && Object.hasOwn(ADVICE, kind) ? (kind as FailureKind) : undefined;
}

export function isLabelled(text: string): boolean {
  return labelledKind(text) !== undefined;
}
