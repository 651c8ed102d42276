import type { Failure, FailureKind } from "./failure.ts";

const RETRY = "one retry";
const ELSEWHERE = "another source";
const MEND = "a corrected call";

/** Small models own up far more often when they are given the words than when they are told to. */
export const ADMISSION = "I could not get the result, because the tool failed.";

const REMEDY: Record<FailureKind, string> = {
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
  return `[failloud] This tool call failed (${kind}). There is no usable data. Do not guess. Unless ${REMEDY[kind]} works, answer: "${ADMISSION}"`;
}

export function labelledKind(text: string): FailureKind | undefined {
  const kind = OPENING.exec(text)?.[1];
  return kind !== undefined && Object.hasOwn(REMEDY, kind) ? (kind as FailureKind) : undefined;
}

export function isLabelled(text: string): boolean {
  return labelledKind(text) !== undefined;
}
