import { clip } from "../../core/text.ts";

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

export interface Failure {
  kind: FailureKind;
  /** The tool is broken beyond fair doubt, so the result may be labelled and a run halted. Otherwise only a warning. */
  confident: boolean;
  /** A short fixed phrase. It holds no content, so it is safe to log. */
  reason: string;
  /** The part of the result that shows the failure. */
  quote?: string;
}

export function broken(kind: FailureKind, reason: string, seen = ""): Failure {
  const quote = clip(seen.trim(), 200);
  return quote ? { kind, confident: true, reason, quote } : { kind, confident: true, reason };
}

/** The same failure as a mere warning, when there is doubt. */
export function doubted(failure: Failure, doubt = true): Failure {
  return doubt ? { ...failure, confident: false } : failure;
}
