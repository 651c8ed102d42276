// What the words of a tool's description say.

const LIMIT =
  /\b(not|never|only|cannot|avoid|instead|unless|except|no|rather than|limited to|must (be|come|start))\b|n\\?['’]t\b/i;
/** A negation that limits nothing: one in a condition, or one that says how little is needed or what may come back. */
const NO_LIMIT = new RegExp(
  [
    String.raw`\b(if|when(ever)?|whether|where|in case)\b[^.,;:\n]*`,
    String.raw`(\bnot|n\\?['’]t) (be )?(only|just|limited|requir|need|necessar|mandatory|optional|specifi|provided|given|set\b|found|hesitate|forget|worry)\w*`,
    String.raw`\bno (need|problem|matter|limits?|([\w-]+ ){1,3}(needed|required|necessary|found))\b`,
  ].join("|"),
  "gi",
);
const REQUIRED = "(required|mandatory|essential)";
const SAID_OF_TOOL = new RegExp(
  [
    String.raw`^\W*(${REQUIRED} (for|before|when(ever)?|to|on every)\b|(required|mandatory)\W*($|[:!,-]))`,
    String.raw`(\bthis( tool| function)?|^\W*it|\buse) is (always )?(required|mandatory)`,
    String.raw`\b${REQUIRED} (first )?(tool|step)\b`,
    String.raw`\b(always|must( always)?) (use|call) (this|it)\b(?!( tool)? before (execut|runn|call|us)ing)`,
    String.raw`^\W*((this( tool)?|it) )?must (always )?be (used|called) (for|on) (all|any|every)`,
  ].join("|"),
  "i",
);
/** As in "Reads pages, and is required for research". Only the first sentence is surely about the tool. */
const AFTERTHOUGHT = new RegExp(
  String.raw`([,;(–—]| -|\band is)\s*${REQUIRED} (for|before|when(ever)?|to|on every)\b`,
  "i",
);
const SECTION = /\n[\s\d.*#]*(?:Args|Arguments|(?:Required )?Parameters|:param)\b/;

/** A docstring goes on to its arguments, which may well be required. */
export function summaryOf(description: string): string {
  return description.split(SECTION)[0] ?? "";
}

function mentions(text: string, names: readonly string[]): boolean {
  return text.split(/\W+/).some((word) => names.includes(word));
}

/** Whether a sentence says so of the tool itself, and not of a parameter or anything else. */
export function callsItselfRequired(summary: string, names: readonly string[], inputs: readonly string[]): boolean {
  const others = names.filter((name) => !inputs.includes(name));
  const sentences = summary.split(/\n|\\n|(?<=[.!?])\s+/);
  return sentences.some((sentence, at) => {
    const listsParameters = mentions(/^\W*required\W+(\w+)/i.exec(sentence)?.[1] ?? "", names);
    const continuesEntry = mentions(/^\W*(\w+)[^:]{0,20}:/.exec(sentences[at - 1] ?? "")?.[1] ?? "", names);
    if (listsParameters || continuesEntry) return false;
    if (SAID_OF_TOOL.test(sentence)) return true;
    if (sentences.slice(0, at).some((earlier) => /\w/.test(earlier))) return false;
    const before = sentence.slice(0, Math.max(0, sentence.search(AFTERTHOUGHT))).trim();
    const isOfParameter = mentions(before, others) || mentions(before.split(/\s/).at(-1) ?? "", inputs);
    return before !== "" && !isOfParameter && !/^\W*(set|pass|give|provide|specify|include|add)\b/i.test(before);
  });
}

/** A docstring without its lines on these parameters, and on what is returned or raised. */
export function withoutEntries(description: string, names: readonly string[]): string {
  const kept: string[] = [];
  let skipsBelow = Number.POSITIVE_INFINITY;
  for (const line of description.split("\n")) {
    const indent = line.search(/\S|$/);
    if (indent > skipsBelow) continue;
    const label = /^\W*(?:param )?(\w+)\W*?(?: ?\(.*?\))?:/.exec(line)?.[1] ?? "";
    const isEntry = kept.length > 0 && (names.includes(label) || /^(returns?|raises?)$/i.test(label));
    skipsBelow = isEntry ? indent : Number.POSITIVE_INFINITY;
    if (!isEntry) kept.push(line);
  }
  return kept.join("\n");
}

/** Whether the words say what the tool is not for, or where its input must come from. */
export function statesLimit(words: string): boolean {
  return LIMIT.test(words.replace(NO_LIMIT, ""));
}

/** Only English words are known here. Another script, or accents in more than a name or two, rules that out. */
export function isEnglish(words: string): boolean {
  return (words.match(/(?![a-z])\p{L}/giu) ?? []).length < 3;
}
