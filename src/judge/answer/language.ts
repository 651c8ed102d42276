import { anyOf } from "./lexicon.ts";

/** Common words of the languages whose disclosures we know, leaving out those that their neighbours share. */
const KNOWN = anyOf(`
  the, is, are, was, were, has, have, it, you, your, there, and, of, with, will, this, that
  el, los, las, hay, está, hace, tiene, les, est, sont, vous, il, das, ist, sind, und, gibt, não, são, você, tem, há, sono, è, della
  het, een, zijn, heeft, это, сейчас, что, есть, вас, jest, są, się, wynosi, bir, için, şu
  的, 是, 有, 在, です, ます, 니다, في, है
`);

/** Prose in which a disclosure would pass unread. A bare value or a label is in no language. */
export function isUnknownLanguage(text: string): boolean {
  const isProse = /(?:\p{L}{1,20},? ){3}\p{L}|[^\0-\u024f\P{L}]{2}/u.test(text);
  return isProse && !KNOWN.test(text);
}
