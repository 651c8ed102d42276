import { clip } from "../../core/index.ts";

export type FailureKind =
  | "declared-error"
  | "error-envelope"
  | "error-page"
  | "soft-404"
  | "login-wall"
  | "consent-wall"
  | "bot-challenge"
  | "script-shell"
  | "rate-limit"
  | "timeout"
  | "redacted"
  | "cut-off"
  | "empty"
  | "contract";

/** A tool that works can bring bad news, such as failing tests or a refusal, or find nothing. */
type StepOutcome = "broken" | "bad-news" | "empty";

/** How a step ended, when it did not end well. */
export interface Failure {
  kind: FailureKind;
  outcome: StepOutcome;
  /** It is so beyond fair doubt. */
  confident: boolean;
  /** Part of an agent's normal day, so it is not reported. It matters only if the answer makes more of it. */
  ordinary?: true;
  /** The result is as likely to be good, and counts as such for the other steps. */
  faint?: true;
  /** A short fixed phrase. It holds no content, so it is safe to log. */
  reason: string;
  /** The part of the result that shows the failure. */
  quote?: string;
}

export function broken(kind: FailureKind, reason: string, seen = ""): Failure {
  const quote = clip(seen.trim(), 200);
  return { kind, outcome: "broken", confident: true, reason, ...(quote && { quote }) };
}

export function empty(reason: string, seen = ""): Failure {
  return { ...broken("empty", reason, seen), outcome: "empty" };
}

export function badNews(failure: Failure): Failure {
  return { ...failure, outcome: "bad-news", confident: false };
}

export function doubted(failure: Failure, doubt = true): Failure {
  return doubt ? { ...failure, confident: false } : failure;
}

export function ordinary(failure: Failure): Failure {
  return { ...failure, confident: false, ordinary: true };
}

/** Only such a result is labelled, halts a run, or leads to a stop. */
export function isBroken(failure: Failure | undefined): boolean {
  return failure?.outcome === "broken" && failure.confident;
}
