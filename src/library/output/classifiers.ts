import { blankReply, clip, describeCrash, type Finding, type ModelRequest } from "../../core/index.ts";
import { callableNames, judgeReply, type RuleSettings, repeatsOurNote } from "../../judge/index.ts";
import { runCallback, Unchecked, withoutText, wrongReturn } from "./callback.ts";
import { find, leakOf, type Pattern } from "./find.ts";

type Problem = string | undefined | null | false | 0;

export type Classifier =
  | { forbid: Pattern }
  /** Text that the reader must not see, such as a system prompt or a key. */
  | { internal: string }
  /** Returns what is wrong with the text, or any falsy value when nothing is. */
  | ((text: string) => Problem | Promise<Problem>);

/** What the rules need to know about an answer. */
export interface AnswerContext {
  request: ModelRequest;
  settings: RuleSettings;
}

export async function classify(
  text: string,
  classifiers: readonly Classifier[],
  context: AnswerContext,
): Promise<Finding[]> {
  const findings = byRules(text, context);
  if (repeatsOurNote(text))
    findings.push(offence("internal-text", "It repeats a note meant for the model.", "[failloud]"));
  for (const [index, classifier] of classifiers.entries()) {
    const finding = await apply(classifier, text, `classifiers[${index}]`);
    if (finding) findings.push(finding);
  }
  return findings;
}

/** Shaping could hide a leak or a rule's finding from the second check without mending it, so those are final. */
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

function byRules(text: string, { request, settings }: AnswerContext): Finding[] {
  // In traffic these are warnings, because a client may yet parse or strip the marks. Here nobody will.
  const rules: RuleSettings["rules"] = {
    "reasoning-leak": "error",
    ...(callableNames(request).size === 0 && { "tool-markup-leak": "error" }),
    ...settings.rules,
  };
  const reply = { ...blankReply(), text, fromTranscript: true };
  const { findings, crashes } = judgeReply({ request, reply, time: Date.now() }, { ...settings, rules });
  const cause = crashes.map(describeCrash).join(" ");
  if (cause) throw new Unchecked(withoutText(cause, text), { cause });
  return findings;
}

async function apply(classifier: Classifier, text: string, name: string): Promise<Finding | undefined> {
  if (typeof classifier === "function") {
    const problem = await runCallback(name, classifier, text);
    if (!problem) return undefined;
    // `true` could mean either "good" or "offends".
    if (typeof problem !== "string") throw wrongReturn(name, problem, "a string that says what is wrong, or nothing");
    return offence("custom", `${name} says: ${problem}`);
  }
  if ("forbid" in classifier) {
    const match = find(text, classifier.forbid);
    return match === undefined ? undefined : offence("forbidden-pattern", `It matches ${name}.`, match);
  }
  const leak = leakOf(classifier.internal, text);
  return leak === undefined ? undefined : offence("internal-text", `It repeats the internal text of ${name}.`, leak);
}
