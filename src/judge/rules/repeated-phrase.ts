import type { Rule } from "../rule.ts";

const SHORTEST = 2000;
/** The end of the reply that is looked at. */
const TAIL = 1500;
const LONGEST_PHRASE = 300;
const ASKS_FOR_IT = /\brepeat|\b\d{2,} times\b/i;

export const repeatedPhrase: Rule = {
  id: "repeated-phrase",
  on: "reply",
  check({ request, reply: { text } }) {
    if (text.length < SHORTEST) return [];
    const tail = text.trimEnd().slice(-TAIL);
    // A text that repeats itself every n characters holds its own opening again n characters on, and so to its end.
    const period = tail.indexOf(tail.slice(0, TAIL - LONGEST_PHRASE), 1);
    if (period < 0 || !tail.startsWith(tail.slice(period))) return [];
    const phrase = tail.slice(0, period);
    // Rows of zeros or a ruled line are data.
    const isWanted = request.turns.some((turn) => turn.role === "user" && ASKS_FOR_IT.test(turn.text.slice(0, 2000)));
    if (!/\p{L}{2}/u.test(phrase) || isWanted) return [];
    const message = "The reply repeats one phrase without end. Retry it, or configure a fallback.";
    return [{ severity: "error", message, evidence: [{ text: phrase }] }];
  },
};
