import { clip, fillSlots, redact } from "../core/index.ts";
import { NOTICE_WORDING, type NoticeWording } from "./notice-wording.ts";
import type { FailureKind } from "./results/failure.ts";
import { repeatsOurNote } from "./results/label.ts";
import { programOf } from "./steps/command.ts";
import type { FailedStep } from "./steps/steps.ts";

/** One sentence of a notice, by its name, with what goes into its slots. */
export type Fact = [name: Exclude<keyof NoticeWording, "prefix">, slots?: Record<string, string>];

const KIND_NAMES: Partial<Record<FailureKind, string>> = {
  "declared-error": "error",
  "error-envelope": "error",
  "soft-404": "page not found",
  "script-shell": "blank page",
  timeout: "time-out",
  contract: "unexpected result",
};
const MOST_FACTS = 4;
const MOST_VALUES = 8;

export function wordNotice(facts: Fact[], own: Partial<NoticeWording> = {}): string {
  const sentences = facts.map(([name, slots = {}]) => fillSlots(own[name] ?? NOTICE_WORDING[name], slots));
  return [own.prefix ?? NOTICE_WORDING.prefix, ...new Set(sentences)].join(" ").trim();
}

/** End users read these, so they name a tool and a kind, and quote no result or argument. */
export function factsOfSteps(steps: FailedStep[]): Fact[] {
  const told = steps.filter(({ failure }) => !(failure.faint && failure.outcome === "empty"));
  const facts = told.map(({ failure, result, purpose }): Fact => {
    const { name, kind, command = "" } = purpose();
    const tool = result.role === "tool" ? toolName(name) : "The source of the data";
    const program = kind === "shell" && failure.outcome === "bad-news" ? programOf(command) : undefined;
    if (program) return ["lastRun", { command: program }];
    if (failure.outcome === "empty" && failure.kind === "empty" && failure.confident) return ["blank", { tool }];
    if (failure.outcome !== "broken") return [failure.outcome === "empty" ? "empty" : "refused", { tool }];
    const slots = { tool, kind: KIND_NAMES[failure.kind] ?? failure.kind.replace("-", " ") };
    return [failure.confident ? (kind === "write" ? "failedWrite" : "failed") : "doubtful", slots];
  });
  return [...new Map(facts.map((fact) => [`${fact[0]} ${Object.values(fact[1] ?? {})[0]}`, fact])).values()].slice(
    -MOST_FACTS,
  );
}

export function factOfValues(values: { text: string }[]): Fact[] {
  const texts = [...new Set(values.map(({ text }) => clip(redact(text, []).replace(/\s+/g, " "), 60)))];
  const listed = texts.length > MOST_VALUES ? [...texts.slice(0, MOST_VALUES), "…"] : texts;
  return texts.length > 0 ? [["values", { values: listed.join(", ") }]] : [];
}

/** A model chooses the name that it calls, and that must not become a sentence of ours. */
export function toolName(name: string): string {
  return /^[\p{L}\d_.:/-]{1,80}$/u.test(name) ? name : "A tool";
}

/** Parts a delivered text into the answer and the notice that follows it, if there is one. */
export function splitNotice(
  text: string,
  { prefix = NOTICE_WORDING.prefix }: Partial<NoticeWording> = {},
): { answer: string; notice?: string } {
  const at = text.lastIndexOf(`\n\n${prefix} `);
  const notice = text.slice(at + 2).trimEnd();
  return at < 0 || notice.includes("\n\n") || repeatsOurNote(notice)
    ? { answer: text }
    : { answer: text.slice(0, at), notice };
}
