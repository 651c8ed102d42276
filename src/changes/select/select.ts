import { plural } from "../../core/index.ts";
import type { ChangeRequest, NoProposal, Skipped } from "../change.ts";
import { namesOf } from "../documents.ts";
import type { Passage, Target } from "../target.ts";
import { type Instruction, readInstruction } from "./instruction.ts";
import { namedIn } from "./named-documents.ts";
import { oneInEach } from "./one-in-each.ts";
import { withPhraseOutOfReach } from "./out-of-reach.ts";
import { readAll } from "./read-all.ts";
import type { DocumentPassages, Selection } from "./selection.ts";
import { countOf, patternOf, stemsOf } from "./words.ts";

const ask = (question: string): NoProposal => ({ status: "question", question });

/** Finds the passages that a request is about. No model has a say in it. */
export async function select(
  target: Target,
  request: ChangeRequest,
): Promise<(Selection | NoProposal) & { skipped?: Skipped[] }> {
  const all = await target.list();
  const named = namedIn(request.instruction, all);
  const unknown = request.documents?.filter((document) => !all.includes(document)) ?? named.unknown;
  if (unknown.length > 0) return ask(`No document has the name ${namesOf(unknown)}. Which file do you mean?`);
  const scope = [...new Set(request.documents ?? named.documents)];
  const excluded = request.documents ? [] : named.excluded;

  const instruction = readInstruction(named.rest);
  const { phrases, keyWords, isEverywhere } = instruction;
  const replaced = phrases.flatMap(([phrase, wording]) => (wording === null ? [] : phrase));
  // Where the request itself gives the new wording of a phrase, the sentences around it need not agree.
  const agree = request.agree ?? (instruction.agree && replaced.length === 0);
  const hasSubject = request.match !== undefined || phrases.length > 0 || keyWords.length > 0;
  const hasPlace = scope.length > 0 || excluded.length > 0 || isEverywhere;
  if (!hasSubject && (agree || !hasPlace)) {
    return ask("Which text do you mean? Quote some of it, or name its subject or its page.");
  }

  const names = (scope.length > 0 ? scope : all).filter((document) => !excluded.includes(document));
  const { read, unreadable } = await readAll(target, names, scope.length > 0);
  const skipped = [...unreadable, ...withPhraseOutOfReach(read, replaced)];
  return { ...choose(read, { ...instruction, agree }, request.match, scope), skipped };
}

function choose(
  read: DocumentPassages[],
  instruction: Instruction,
  match: string[] | undefined,
  scope: string[],
): Selection | NoProposal {
  const { phrases, agree, isSubstitution, pageCount } = instruction;
  const wanted = match ?? phrases.map(([phrase]) => phrase);
  const orUnder = !match && phrases.every(([, wording]) => wording === null);
  const matching = wanted.length > 0 ? keep(read, holding(wanted, orUnder)) : byKeyWords(read, instruction);
  if (matching.length === 0) return { status: "unchanged", message: whyNothingMatches(read, wanted) };

  const documents = agree && !match ? oneInEach(matching, read, hitsOf(instruction), scope.length > 0) : matching;
  if (typeof documents === "string") return ask(documents);
  const names = documents.map(({ document }) => document);
  const without = agree ? scope.filter((document) => !names.includes(document)) : [];
  if (without.length > 0) return ask(`No such text was found in ${namesOf(without)}. Which text there do you mean?`);
  if (scope.length === 0 && pageCount !== undefined && pageCount !== names.length) {
    return ask(
      `The text was found in ${plural(names.length, "document")}: ${namesOf(names)}. Which ${pageCount} do you mean?`,
    );
  }
  return { documents, agree, wordings: phrases, isSubstitution };
}

function whyNothingMatches(read: DocumentPassages[], phrases: string[]): string {
  const holding = withPhraseOutOfReach(read, phrases).map(({ document }) => document);
  return holding.length > 0
    ? `That text is in ${namesOf(holding)}, but all or part of it is protected, or stands in an attribute, an address or code. Change it there by hand.`
    : `No text that may be edited matches this request, in ${plural(read.length, "document")}. Quote it as the page has it.`;
}

function keep(documents: DocumentPassages[], isWanted: (passage: Passage) => boolean): DocumentPassages[] {
  return documents
    .map((found) => ({ ...found, passages: found.passages.filter(isWanted) }))
    .filter(({ passages }) => passages.length > 0);
}

/** With `orUnder`, a phrase that is a whole heading also selects what stands under it. */
function holding(phrases: string[], orUnder: boolean): (passage: Passage) => boolean {
  const patterns = phrases.map((phrase) => patternOf(phrase));
  return ({ text, heading }) =>
    patterns.some((pattern) => text.search(pattern) >= 0 || (orUnder && heading?.replace(pattern, "") === ""));
}

/** How much of the subject a text has: one of the quoted phrases, or so many of the key words. */
function hitsOf({ phrases, keyWords }: Instruction): (text: string) => number {
  if (phrases.length > 0) return (text) => Number(phrases.some(([phrase]) => countOf(phrase, text) > 0));
  return (text) => {
    const stems = stemsOf(text);
    return keyWords.filter((word) => stems.has(word)).length;
  };
}

/** Generous, since the model may leave a passage as it is, but cannot change one that it does not see. */
function byKeyWords(documents: DocumentPassages[], instruction: Instruction): DocumentPassages[] {
  const hits = hitsOf(instruction);
  const scores = new Map<Passage, number>();
  let best = 0;
  for (const passage of documents.flatMap(({ passages }) => passages)) {
    const score = hits(`${passage.heading ?? ""} ${passage.text}`);
    scores.set(passage, score);
    best = Math.max(best, score);
  }
  const least = instruction.keyWords.length === 0 ? 0 : Math.max(1, best / 2);
  return keep(documents, (passage) => (scores.get(passage) ?? 0) >= least);
}
