import { asObject, parseJson } from "../../core/index.ts";
import type { Failure, FailureKind } from "./failure.ts";

const RETRY = "one retry";
const ELSEWHERE = "another source";
const MEND = "a corrected call";

/** Small models own up far more often when they are given the words than when they are told to. */
const ADMISSION = "I could not get the result, because the tool failed.";

/** What a model is told when its answer was stopped. */
export const CORRECTION = `[failloud] That answer was not delivered: the tool failed, so you have no data for it. Answer again, with nothing that a working tool did not return, and say: "${ADMISSION}"`;

/** The same, where the model is not shown that answer. */
export const STANDING_ORDER = `[failloud] A tool failed, so you have no data from it. Answer with nothing that a working tool did not return, and say: "${ADMISSION}"`;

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

/** In Gemini a label is the `error` field. */
const OPENING = /^\s{0,8}(?:\{"error":")?\[failloud\] This tool call failed \(([a-z\d-]{1,20})\)/;

/** It depends on the kind alone, so a history is labelled alike on every request and prompt caches keep working. */
export function labelFor({ kind }: Pick<Failure, "kind">): string {
  return `[failloud] This tool call failed (${kind}). There is no usable data. Do not guess. Unless ${REMEDY[kind]} works, answer: "${ADMISSION}"`;
}

export function labelledKind(text: string): FailureKind | undefined {
  const kind = OPENING.exec(text)?.[1];
  return kind !== undefined && Object.hasOwn(REMEDY, kind) ? (kind as FailureKind) : undefined;
}

/** A label is the start of a result, or of one of its fields. */
export function isLabelled(text: string): boolean {
  const fields = Object.values(asObject(parseJson(text)));
  return [text, ...fields].some((each) => typeof each === "string" && labelledKind(each) !== undefined);
}

export const LABELS: readonly string[] = Object.keys(REMEDY).map((kind) => labelFor({ kind: kind as FailureKind }));

/** Whether a text repeats what we wrote for the model. A notice opens alike, but is meant for the reader. */
export function repeatsOurNote(text: string): boolean {
  return /\[failloud\] (?:This tool call|That answer|A tool failed, so you)/.test(text);
}
