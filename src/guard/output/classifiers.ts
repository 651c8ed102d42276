import { blankReply, type ModelRequest } from "../../core/exchange.ts";
import type { Finding } from "../../core/finding.ts";
import { clip } from "../../core/text.ts";
import { judgeReply } from "../../rules/judge.ts";
import { callableNames } from "../../rules/markup/leaks.ts";
import type { RuleSettings } from "../../rules/rule.ts";
import { visible } from "./sentences.ts";
import { find, type Pattern } from "./shapers.ts";

export type Classifier =
  | { forbid: Pattern }
  /** Text that the reader must not see, such as a system prompt or a key. */
  | { internal: string }
  /** Returns what is wrong with the text, or `undefined` when nothing is. */
  | ((text: string) => string | undefined | Promise<string | undefined>);

/** What the rules need to know about an answer. */
export interface Context {
  request: ModelRequest;
  settings: RuleSettings;
}

/** Fewer words in a row are often a common phrase. */
const LEAK_WORDS = 8;
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}])+/gu;
/** How our own words to a model begin. */
const OUR_MARK = "[failloud]";

export async function classify(text: string, classifiers: readonly Classifier[], context: Context): Promise<Finding[]> {
  const findings = byRules(text, context);
  if (text.includes(OUR_MARK))
    findings.push(offence("internal-text", "It repeats a note meant for the model.", OUR_MARK));
  for (const [index, classifier] of classifiers.entries()) {
    const finding = await apply(classifier, text, `classifiers[${index}]`);
    if (finding) findings.push(finding);
  }
  return findings;
}

/** Reformatting could hide a leak or a rule's finding from the second look, and mend nothing. */
export function mayBeShapedAway({ kind, rule }: Finding): boolean {
  return rule === "output-guard" && kind !== "internal-text";
}

export function offence(kind: string, message: string, quote?: string): Finding {
  const finding: Finding = {
    rule: "output-guard",
    severity: "error",
    kind,
    message: `The text must not go out. ${message}`,
  };
  return quote ? { ...finding, evidence: [{ text: clip(quote, 200) }] } : finding;
}

function byRules(text: string, { request, settings }: Context): Finding[] {
  // In traffic these are warnings, because a client may yet parse or strip the marks. Here nobody will.
  const rules: RuleSettings["rules"] = {
    "reasoning-leak": "error",
    ...(callableNames(request).size === 0 && { "tool-markup-leak": "error" }),
    ...settings.rules,
  };
  const reply = { ...blankReply(), text, fromTranscript: true };
  const { findings, crashes } = judgeReply({ request, reply, time: Date.now() }, { ...settings, rules });
  if (crashes.length > 0) throw new Error(crashes.join(" "));
  return findings;
}

async function apply(classifier: Classifier, text: string, name: string): Promise<Finding | undefined> {
  if (typeof classifier === "function") {
    const problem = await classifier(text);
    if (problem === undefined) return undefined;
    // `true` could mean either "good" or "offends".
    if (typeof problem !== "string") throw new TypeError(`${name} must return a string or undefined`);
    return offence("custom", `${name} says: ${problem}`);
  }
  if ("forbid" in classifier) {
    const match = find(text, classifier.forbid);
    return match === undefined ? undefined : offence("forbidden-pattern", `It matches ${name}.`, match);
  }
  const leak = leakOf(classifier.internal, text);
  return leak === undefined ? undefined : offence("internal-text", `It repeats the internal text of ${name}.`, leak);
}

/** A run of words that both texts have, whatever their case, punctuation and formatting. */
function leakOf(internal: string, text: string): string | undefined {
  const wordsOf = (words: string): string[] => visible(words).toLowerCase().match(WORD) ?? [];
  const secret = wordsOf(internal);
  const length = Math.min(LEAK_WORDS, secret.length);
  if (length === 0) return find(text, internal);
  const runsOf = (words: string[]): string[] =>
    words.slice(length - 1).map((_, start) => words.slice(start, start + length).join(" "));
  const runs = new Set(runsOf(secret));
  return runsOf(wordsOf(text)).find((run) => runs.has(run));
}
