import { type JsonObject, matchesOf, matchFrom, parseJson } from "../../core/index.ts";
import { argumentsOf, textOf } from "../content.ts";
import { callOf, isExample, type TextProtocol, trimmed, until } from "./protocol.ts";

// One tool a message, as a tag with a tag for each argument, as in Cline and Roo Code.

const COMPLETION = "attempt_completion";
/** The tools that speak to the user, each with the argument that is shown. */
const SPEECH = new Map([
  [COMPLETION, "result"],
  ["ask_followup_question", "question"],
  ["plan_mode_respond", "response"],
]);
const TAG = /<(\w{1,64})>/g;
const FAILED = /^The tool execution failed with the following error:\s*<error>/;

export const xml: TextProtocol = {
  isTaught: (prompt) => prompt.includes(`<${COMPLETION}>`) && prompt.includes(`</${COMPLETION}>`),
  answerOpening: new RegExp(`<(?:${[...SPEECH.keys()].join("|")})>`),

  toolsIn(prompt) {
    const namesBy = (pattern: RegExp): string[] => Array.from(matchesOf(prompt, pattern), ([, name = ""]) => name);
    const closed = new Set(namesBy(/<\/(\w{1,64})>/g));
    const headed = namesBy(/^#{2,3} (\w{1,64})$/gm).filter((name) => closed.has(name));
    const names = new Set(headed.length > 0 ? headed : namesBy(/<(\w{1,64})>\s{0,8}(?=<\w)/g));
    return [...names].filter((name) => !SPEECH.has(name)).map((name) => ({ name }));
  },

  read(text, { tools }) {
    const names = new Set([...tools.map(({ name }) => name), ...SPEECH.keys()]);
    const thought = text.indexOf("</thinking>");
    const from = thought === -1 || !text.trimStart().startsWith("<thinking>") ? 0 : thought + "</thinking>".length;
    let opening = matchFrom(text, TAG, from);
    while (opening && (!names.has(opening[1] ?? "") || text[opening.index - 1] === "`"))
      opening = matchFrom(text, TAG, opening.index + 1);
    if (!opening || isExample(text, opening.index)) return undefined;
    const [tag, name = ""] = opening;
    const beside = text.slice(from, opening.index).trim();
    const start = opening.index + tag.length;
    const inner = text.slice(start, until(text, `</${name}>`, start));
    const shown = SPEECH.get(name);
    if (!shown) return { text: beside, calls: [callOf(name, argumentsIn(inner), true)] };
    const open = inner.indexOf(`<${shown}>`);
    if (open === -1) return undefined;
    const answer = trimmed(text, start + open + shown.length + 2, start + until(inner, `</${shown}>`, open));
    const said = `${beside}\n\n${text.slice(answer.start, answer.end)}`.trim();
    return { text: said, calls: [], isFinal: true, room: { fromEnd: text.length - answer.end, within: [] } };
  },

  resultsIn(text, { calls: [call], isFinal }) {
    if (!call) return isFinal || !text.startsWith("[ERROR]") ? undefined : [];
    const header = text.startsWith("[") ? text.indexOf("] Result:") : -1;
    const details = text.lastIndexOf("<environment_details>");
    const from = header === -1 ? 0 : header + "] Result:".length;
    const span = trimmed(text, from, details < from ? text.length : details);
    const [failed] = FAILED.exec(text.slice(span.start, span.end)) ?? [];
    const context = details < from ? [] : [{ start: details, end: text.length }];
    if (!failed) return [...context, { call, ...span }];
    return [
      ...context,
      { call, ...trimmed(text, span.start + failed.length, until(text, "</error>", span.start)), flagged: true },
    ];
  },

  write({ text, calls: [call] }) {
    const tag = (name: string, inner: string): string => `<${name}>${inner}</${name}>`;
    const args = Object.entries(call ? argumentsOf(call) : { result: text });
    return tag(call?.name ?? COMPLETION, `\n${args.map(([key, value]) => `${tag(key, textOf(value))}\n`).join("")}`);
  },
};

function argumentsIn(inner: string): JsonObject {
  const args = new Map<string, unknown>();
  for (let opening = matchFrom(inner, TAG, 0); opening; ) {
    const [tag, key = ""] = opening;
    const start = opening.index + tag.length;
    // Roo Code groups some arguments, and an MCP tool's are JSON.
    const isGroup = key === "args" || key === "file";
    const end = isGroup ? start : until(inner, `</${key}>`, start);
    const value = inner.slice(start, end).trim();
    if (!isGroup) args.set(key, (key === "arguments" && value.length < 10_000 && parseJson(value)) || value);
    opening = matchFrom(inner, TAG, end);
  }
  return Object.fromEntries(args);
}
