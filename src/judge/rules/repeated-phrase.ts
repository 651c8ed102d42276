import { defineRule } from "../rule.ts";

const SHORTEST = 2000;
/** The end of the reply that is looked at. */
const TAIL = 1500;
const LONGEST_PHRASE = 300;
const ASKS_FOR_IT = /\brepeat|\b\d{2,} times\b/i;

export const repeatedPhrase = defineRule({
  id: "repeated-phrase",
  on: "reply",
  description: "A reply that repeats one phrase without end",
  severity: "error",
  messages: {
    repeats: "The reply repeats one phrase without end. Retry it, or configure a fallback.",
  },
  fires: [
    "`error`: the reply is at least 2,000 characters long, and its last 1,500 are one phrase of up to 300 characters, over and over.",
  ],
  quiet: ["Rows of digits and ruled lines, which are data.", "A reply to a user who asked for repetition."],
  blindSpots: [
    "A loop with a counter or any other change in it.",
    "A short loop that a low token limit ended. That is `truncated-reply`.",
    "In a stream, the text has already gone out when the error comes.",
  ],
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
    return [{ messageId: "repeats", evidence: [{ text: phrase }] }];
  },
});
