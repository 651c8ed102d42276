import { matchesOf } from "../../core/index.ts";
import { CodeSpans } from "./code-spans.ts";
import { CALL_WINDOW, jsonCalls, leakedCalls } from "./leaks.ts";
import { continuesAsProse, LONGEST_OPENER, OPENER, openerBeginning } from "./markers.ts";

const FENCE = /^`{1,3}(?:\w*\s*)?/;
/** JSON that has yet to show its first key, or whose first key may be that of a call. */
const JSON_OPENING =
  /^\[?\s*(?:$|\{\s*(?:$|"\w*$|"(?:name|type|id|tool|tool_name|tool_calls?|function|arguments|parameters)"))/;
const FIRST_VALUE = /^\[?\s*\{\s*"(?:name|tool|tool_name)"\s*:\s*"([^"]*)"/;

/** Follows a streamed answer, and says while its end may be the start of a leaked tool call. */
export class MarkupWatch {
  readonly #names: Set<string>;
  readonly #code = new CodeSpans();
  /** The start of the answer, for as long as all of it may be one call. */
  #opening: string | undefined = "";
  #recent = "";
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
    this.#followJson(text);
  }

  #followOpening(opening: string): void {
    const start = opening.slice(0, CALL_WINDOW);
    const body = start.replace(FENCE, "");
    const called = body.replace(/^\[/, "");
    const calls = [...this.#names].map((name) => `${name}(`);
    this.#leaking =
      calls.some((call) => called.startsWith(call)) ||
      (start.startsWith("```") && !leakedCalls(start, this.#names).next().done);
    const named = FIRST_VALUE.exec(body)?.[1];
    const mayBeCall =
      (JSON_OPENING.test(body) && (named === undefined || this.#names.has(named))) ||
      calls.some((call) => call.startsWith(called)) ||
      (body !== start && startsWithOpener(body));
    this.#opening = mayBeCall && opening.length < CALL_WINDOW ? opening : undefined;
  }

  #followMarkers(text: string): void {
    let read = 0;
    const readTo = (position: number): void => {
      this.#code.push(text.slice(read, position));
      read = position;
    };
    for (const marker of matchesOf(text, OPENER)) {
      readTo(marker.index);
      const after = text.slice(read + marker[0].length, read + marker[0].length + LONGEST_OPENER);
      if (this.#code.inside || continuesAsProse(marker[0], after)) continue;
      this.#leaking ||= after.length === LONGEST_OPENER;
      this.#doubtful = true;
      this.#unsettled = text.slice(read);
      return;
    }
    const beginning = openerBeginning(text);
    // The last letters stay, since a marker such as `default_api` is not held from its first.
    const lastLetters = /[\w=]{0,4}$/.exec(text.slice(-4))?.[0].length ?? 0;
    readTo(Math.max(read, beginning === -1 ? text.length - lastLetters : beginning));
    this.#doubtful = beginning !== -1 && !this.#code.inside;
    this.#unsettled = text.slice(read);
  }

  /** Bare JSON has no marker. After prose it is held from the key that shows it to be a call. */
  #followJson(text: string): void {
    const recent = this.#recent + text;
    this.#recent = recent.slice(-CALL_WINDOW);
    if (/[":]/.test(text) && !this.#code.inside) this.#leaking ||= !jsonCalls(recent, this.#names).next().done;
  }
}

function startsWithOpener(text: string): boolean {
  return text.search(OPENER) === 0 || openerBeginning(text) === 0;
}
