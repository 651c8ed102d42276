import { createHash } from "node:crypto";
import { lazy, type ModelRequest, type Turn } from "../../../core/index.ts";
import { DATE_ADVICE } from "../../../guard/index.ts";
import { datesIn, LABELS } from "../../../judge/index.ts";

// Hashes that recognise a request on another day and another port, so that its text need not be stored.

const PORT = /(?<=(?:127\.0\.0\.1|localhost|\[::1\]):)\d{2,5}/g;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const WEEKDAY = /\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? (?=\{date\})|(?<=\{date\}),? \(?[A-Z][a-z]{2,5}day\)?/g;
const TIME = /(?<=\{date\})(?:T|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?:Z|[+-]\d\d:?\d\d)?/gi;

/** One line for the model's name, one for the tools and one for each message, so that a change can be placed. */
export function fingerprintOf({ model = "", tools = [], turns }: ModelRequest): string[] {
  return [
    `model ${hash(model)}`,
    `tools ${hash(timeless(JSON.stringify(tools)))}`,
    ...turns.map((turn) => lineOf(turn, withoutOurWords(contentOf(turn)))),
  ];
}

/** Makes a function that gives the first line at which a recorded fingerprint is not this request's. */
export function differenceFrom(request: ModelRequest): (recorded: string[]) => number | undefined {
  const lines = fingerprintOf(request);
  // Format 1 allows the hash of a message with our words in it, such as a label that this result no longer gets.
  const alsoFit = request.turns.map((turn) =>
    lazy(() => {
      const content = contentOf(turn);
      const labelled = turn.role === "tool" ? LABELS.flatMap((label) => [label, `${label}\n`, `${label}\n\n`]) : [];
      return [content, ...labelled.map((label) => label + content)].map((text) => lineOf(turn, text));
    }),
  );
  return (recorded) => {
    const at = lines.findIndex(
      (line, index) => line !== recorded[index] && !alsoFit[index - 2]?.().includes(recorded[index] ?? ""),
    );
    return at >= 0 ? at : recorded.length > lines.length ? lines.length : undefined;
  };
}

function lineOf({ role }: Turn, content: string): string {
  return `${role} ${hash(timeless(content))}`;
}

/** A recording must outlive a change in what we tell a model: a label, a correction, a notice or the date. */
function withoutOurWords(text: string): string {
  const unlabelled = LABELS.reduce((rest, label) => rest.replace(JSON.stringify(label), '""'), text);
  return unlabelled
    .replace(/\n*\[failloud\] .*\n*/g, "")
    .replace(new RegExp(`\\n*Today is [^.]*\\. ${DATE_ADVICE}`), "");
}

/** The loopback ports that a request names, in order. A model may repeat them in its reply. */
export function portsIn({ turns, tools }: ModelRequest): string[] {
  return [...new Set([...turns.map(contentOf), JSON.stringify(tools ?? [])].join("\n").match(PORT))];
}

export function withoutPorts(text: string, ports: string[]): string {
  return text.replace(PORT, (port) => (ports.includes(port) ? `{port${ports.indexOf(port)}}` : port));
}

export function withPorts(text: string, ports: string[]): string {
  return text.replace(/(?<=:)\{port(\d+)\}/g, (written, index: string) => ports[Number(index)] ?? written);
}

/** An assistant's turn is the model's own earlier reply, which each SDK writes back in its own way. */
function contentOf(turn: Turn): string {
  return turn.role === "assistant" ? [turn.text.trim(), ...turn.calls.map(({ name }) => name)].join(" ") : turn.text;
}

function timeless(text: string): string {
  const steady = text.replace(UUID, "").replace(PORT, "");
  const days = [...datesIn(steady)].filter(({ readings }) => readings.some(({ day }) => day));
  let [kept, from] = ["", 0];
  for (const { start, end } of days.sort((a, b) => a.start - b.start)) {
    if (start >= from) kept += `${steady.slice(from, start)}{date}`;
    from = Math.max(from, end);
  }
  return (kept + steady.slice(from)).replace(WEEKDAY, "").replace(TIME, "");
}

function hash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}
