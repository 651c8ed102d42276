import { z } from "zod";
import {
  type Finding,
  isBlank,
  isError,
  lazy,
  type ModelRequest,
  messageOf,
  UsageError,
  type Verdict,
  validate,
} from "../../core/index.ts";
import { mayBeJson, type RuleSettings, splitNotice, withRuleSettings } from "../../judge/index.ts";
import { readTranscript, UnreadableRow } from "../../wire/index.ts";
import { gainsBoundary, lettersOf } from "./boundaries.ts";
import { Unchecked } from "./callback.ts";
import { type AnswerContext, classify, mayBeShapedAway, offence } from "./classifiers.ts";
import { type OutputPolicy, outputShape } from "./options.ts";
import { plainText } from "./plain-text.ts";
import { nameOfShaper, shape } from "./shapers.ts";

export interface GuardOutputOptions extends OutputPolicy, RuleSettings {
  /** The conversation before the text, in any API's wire format. The rules about tools need it. */
  messages?: readonly object[];
}

/** What happened at each stage. A verdict is `inconclusive` when a classifier or a shaper threw. */
export interface OutputStages {
  initialVerdict: Verdict;
  /** The names of the shapers that changed the text, in order. */
  shapingApplied: string[];
  finalVerdict: Verdict;
  disposition: "delivered" | "shaped" | "suppressed";
}

export type OutputResult = ({ ok: true; text: string } | { ok: false }) &
  OutputStages & {
    /** Those of the final verdict. */
    findings: Finding[];
  };

const MIN_LENGTH = 20;
/** With no conversation to look at, the rules must not conclude that no tool ran. */
export const UNSEEN: ModelRequest = { turns: [], toolChoice: "auto", stream: false, hiddenHistory: true };

const guardOutputOptions = lazy(() =>
  withRuleSettings({ ...outputShape(), messages: z.array(z.object({})).min(1).optional() }),
);

/** The last step before a model's text goes out: classify, shape or suppress, and classify again. */
export async function guardOutput(text: string, options: GuardOutputOptions = {}): Promise<OutputResult> {
  validate(z.string(), text, "guardOutput: text");
  validate(guardOutputOptions(), options, "guardOutput: options");
  return guardAnswer(text, options, { request: conversationOf(options), settings: options });
}

export async function guardAnswer(given: string, policy: OutputPolicy, context: AnswerContext): Promise<OutputResult> {
  const { classifiers = [], shapers = [] } = policy;
  // A notice that came with the answer must survive shaping. It discloses the failure, so that is only a warning.
  const { answer: original, notice } = splitNotice(given, context.settings.notice);
  const check = async (text: string): Promise<Finding[]> =>
    (await classify(text, classifiers, context)).map((finding) =>
      notice && finding.response ? { ...finding, severity: "warning", response: "notice" } : finding,
    );
  const shapingApplied: string[] = [];
  let initialVerdict: Verdict = "inconclusive";
  const suppress = (finalVerdict: Verdict, findings: Finding[]): OutputResult => ({
    ok: false,
    initialVerdict,
    shapingApplied,
    finalVerdict,
    disposition: "suppressed",
    findings,
  });

  try {
    let findings = await check(original);
    initialVerdict = findings.some(isError) ? "fail" : "pass";
    if (!findings.filter(isError).every(mayBeShapedAway)) return suppress("fail", findings);

    let text = original;
    for (const [index, shaper] of shapers.entries()) {
      const shaped = await shape(text, shaper, `shapers[${index}]`);
      if (shaped !== text) shapingApplied.push(nameOfShaper(shaper));
      text = shaped;
    }
    const isShaped = text !== original;
    if (isShaped) findings = isBlank(text) ? [] : await check(text);
    const notices = notice ? [notice] : findings.flatMap((finding) => finding.notice ?? []);
    const marked = notices.length > 0 && !mayBeJson(text) ? `${text}\n\n${notices.join("\n")}` : text;
    findings.push(...harmOfShaping(original, text, policy), ...overLength(marked, policy));
    if (findings.some(isError)) return suppress("fail", findings);
    const disposition = isShaped ? "shaped" : "delivered";
    return { ok: true, text: marked, initialVerdict, shapingApplied, finalVerdict: "pass", disposition, findings };
  } catch (error) {
    const thrown = error instanceof Unchecked ? error.cause : error;
    const why = error instanceof Unchecked ? error.message : "the guard itself threw (see the evidence)";
    const quote = thrown === undefined ? undefined : messageOf(thrown);
    return suppress("inconclusive", [
      offence("unchecked", `It could not be checked: ${why.replace(/\.$/, "")}.`, quote),
    ]);
  }
}

function overLength({ length }: string, { shapers = [] }: OutputPolicy): Finding[] {
  const isOver = shapers.some(
    (shaper) => typeof shaper === "object" && "maxLength" in shaper && length > shaper.maxLength,
  );
  return isOver
    ? [offence("too-long", "A later shaper or a notice made it longer than maxLength. Put that limit last.")]
    : [];
}

function harmOfShaping(original: string, text: string, { minLength = MIN_LENGTH }: OutputPolicy): Finding[] {
  const isShort = (): boolean =>
    text.trim().length < minLength && lettersOf(text).length < lettersOf(plainText(original)).length;
  if (isBlank(text) || isShort()) return [offence("too-little-left", "Too little is left of it.")];
  const message = "Shaping ended a sentence where the model had not, which can change its meaning.";
  return text !== original && gainsBoundary(original, text) ? [offence("new-sentence-boundary", message)] : [];
}

function conversationOf({ messages }: GuardOutputOptions): ModelRequest {
  try {
    return messages ? readTranscript({ messages }) : UNSEEN;
  } catch (error) {
    throw error instanceof UnreadableRow ? new UsageError(`guardOutput: ${error.message}.`) : error;
  }
}
