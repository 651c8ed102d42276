import { CodeSpans } from "./code-spans.ts";
import { CALL_WINDOW, mentionsAny } from "./leaks.ts";
import { continuesAsProse, LONGEST_OPENER, OPENER, openerBeginning } from "./markers.ts";

/** A reply that is so far nothing but the opening of a code fence, of JSON, or both. */
const BLANK_OPENING = /^(?:`{1,2}|`{3}\w*\s*)?\[?\s*(?:\{\s*(?:"\w*)?)?$/;
const CALL_OPENING =
  /^(?:`{3}\w*\s+)?(?:\[?\s*\{\s*"(?:name|type|id|tool|tool_name|tool_calls?|function|arguments|parameters)"|\[[\w.-]+(?:\(|$)|\w+[_A-Z]\w+\()|^`{3}\w*\s+(?:<[|｜tfi]|print\()/;

/** Follows a streamed answer, and says while its end may be the start of a leaked tool call. */
export class MarkupWatch {
  readonly #names: Set<string>;
  readonly #code = new CodeSpans();
  /** The start of the answer, for as long as all of it may be one call. */
  #opening: string | undefined = "";
  #unsettled = "";
  #leaking = false;
  #doubtful = false;

  constructor(callableNames: Set<string>) {
    this.#names = callableNames;
  }

  get suspicious(): boolean {
    return this.#leaking || this.#doubtful || this.#opening !== undefined;
  }

  push(text: string): void {
    if (this.#leaking) return;
    if (this.#opening !== undefined) this.#followOpening((this.#opening + text).trimStart());
    this.#followMarkers(this.#unsettled + text);
  }

  #followOpening(opening: string): void {
    const start = opening.slice(0, CALL_WINDOW);
    const opensCall = CALL_OPENING.test(start);
    this.#leaking = opensCall && mentionsAny(start, this.#names);
    const undecided = opening.length < CALL_WINDOW && (opensCall || BLANK_OPENING.test(start));
    this.#opening = undecided ? opening : undefined;
  }

  #followMarkers(text: string): void {
    let read = 0;
    const readTo = (position: number): void => {
      this.#code.push(text.slice(read, position));
      read = position;
    };
    for (const marker of text.matchAll(OPENER)) {
      readTo(marker.index);
      const after = text.slice(read + marker[0].length, read + marker[0].length + LONGEST_OPENER);
      if (this.#code.inside || continuesAsProse(after)) continue;
      this.#leaking ||= after.length === LONGEST_OPENER;
      this.#doubtful = true;
      this.#unsettled = text.slice(read);
      return;
    }
    const beginning = openerBeginning(text);
    this.#doubtful = beginning >= read && !this.#code.inside;
    // The last word stays, since a marker such as `default_api` is not held from its first letter.
    const lastWord = /(?:`+|[\w=]{1,4})$/.exec(text.slice(-8))?.[0].length ?? 0;
    readTo(Math.max(read, beginning >= read ? beginning : text.length - lastWord));
    this.#unsettled = text.slice(read);
  }
}
