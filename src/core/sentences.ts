import { matchFrom } from "./matches.ts";

/** Quotation marks, brackets and Markdown's emphasis may follow a sentence's last mark. */
const CLOSERS = `["'”’»」)\\]*_~\`]{0,6}`;
/** Not after an abbreviation, an initial or a list item's number. Matching first and looking back after is faster. */
const FULL_STOP = String.raw`\.(?<!(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|approx|e\.g|i\.e)|(?:^|[\s.])\p{Lu}|^[ \t>]{0,12}\d{1,3})\.)`;
// A line that goes on in lower case was only wrapped.
const BOUNDARY = new RegExp(
  String.raw`(?:${FULL_STOP}|[!?…؟।])${CLOSERS}\s+|[。！？]${CLOSERS}\s*|\n(?![ \t]*\p{Ll})\s*`,
  "gmu",
);
const ENDING = new RegExp(`[.!?…؟।。！？]${CLOSERS}$`);

/** Each sentence keeps the white space after it, so together they are the whole text. */
export function* sentencesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const boundary = matchFrom(text, BOUNDARY, start);
    const end = boundary ? boundary.index + boundary[0].length : text.length;
    yield text.slice(start, end);
    start = end;
  }
}

export function endsSentence(text: string): boolean {
  return ENDING.test(text.slice(-7));
}
