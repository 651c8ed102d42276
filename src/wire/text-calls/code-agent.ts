import { asObject, asString, matchesOf, type NoticeRoom, type Tool, type ToolCall } from "../../core/index.ts";
import { argumentsOf, textOf } from "../content.ts";
import { CALLING, INTERPRETER, logIn, shareOut } from "./agent-log.ts";
import { callOf, type Found, leadingObject, type Offer, type Span, type TextProtocol, trimmed } from "./protocol.ts";
import { callsIn, type PythonCall, pythonLiteral } from "./python.ts";

// An agent that acts by writing Python, as smolagents' CodeAgent does. A stop sequence may cut off the closing tag.

const ANSWER = "final_answer";
const BLOCK = /<code>([\s\S]*?)(?:<\/code>|$)|```(?:python|py)\n([\s\S]*?)(?:\n```|$)/g;
const OPENS_STEP = /^\s*(?:Thought|<code>|\{)/;
const SIGNATURE = /^def (\w{1,80})\((.{0,2000})\).{0,200}:\n\s{0,8}(?:"""(.*))?/gm;
const TYPES = new Set(["string", "integer", "number", "boolean", "array", "object"]);
const FAILED_LINE = /^Code execution failed at line '([\s\S]*?)' due to: /;

export const codeAgent: TextProtocol = {
  isTaught: (prompt) => prompt.includes(`${ANSWER}(`) && /<code>|```py|"code":/.test(prompt),
  answerOpening: /final_answer\(/,

  toolsIn(prompt) {
    const defined = Array.from(matchesOf(prompt, SIGNATURE), ([, name = "", list = "", about]) =>
      toolOf(name, list, about),
    );
    // Without definitions, a prompt shows its tools as calls.
    const tools = defined.some(({ name }) => name === ANSWER)
      ? defined
      : Array.from(matchesOf(prompt, /(?<![\w.])([a-z]+_\w{1,60})\(/g), ([, name = ""]): Tool => ({ name }));
    return [...new Map(tools.map((tool) => [tool.name, tool])).values()].filter(({ name }) => name !== ANSWER);
  },

  read(text, { prompt, tools }) {
    // A prompt that defines no `final_answer` may only speak of it, and then code amid prose is an example.
    const block = OPENS_STEP.test(text) || prompt.includes(`def ${ANSWER}(`) ? codeIn(text) : undefined;
    if (!block) return undefined;
    const offered = new Map(tools.map((tool) => [tool.name, tool]));
    const all = callsIn(block.code, (name) => name === ANSWER || offered.has(name));
    const calls = all.filter(({ name }) => name !== ANSWER).map((call) => toolCallOf(call, offered.get(call.name)));
    const [answer] = all.findLast(({ name }) => name === ANSWER)?.args ?? [];
    if (!answer) return { text: "", calls: calls.length > 0 ? calls : [interpreterCall(block.code)] };
    const room = answer.isText ? block.roomAt(answer.end) : undefined;
    return { text: textOf(answer.value) || "None", calls, isFinal: true, room };
  },

  resultsIn(text, before) {
    const log = logIn(text);
    const code = codeIn(before.text)?.code;
    if (!log || code === undefined) return log && [];
    const calls = before.calls.filter(({ name }) => name !== INTERPRETER);
    const interpreter = interpreterCall(code);
    const { value, error } = log;
    // Logs that hold nothing, or only the model's own words, are not the result.
    const printed = value && code.includes(text.slice(log.printed.start, log.printed.end)) ? value : log.printed;
    const [lead = "", line = ""] = (error && FAILED_LINE.exec(text.slice(error.start, error.end))) ?? [];
    const failed = calls.findIndex(({ name }) => line.includes(`${name}(`));
    const isSilent = printed.start === printed.end;
    const ran = failed === -1 ? calls : calls.slice(0, failed);
    const isDerived = reshapesResults(code, calls);
    const found = (error && isSilent ? [] : shareOut(text, printed, ran, interpreter)).map(
      (each): Found => ({ ...each, ...withoutCaption(text, each, code), isDerived }),
    );
    if (!error) return value && value !== printed ? [value, ...found] : found;
    return [
      ...found,
      { call: calls[failed] ?? interpreter, ...error, start: error.start + lead.length, flagged: true },
    ];
  },

  write({ text, calls }, offer) {
    const lines = calls.map((call) => {
      const args = argumentsOf(call);
      if (call.name === INTERPRETER) return textOf(args.code);
      const list = Object.entries(args).map(([key, value]) => `${key}=${pythonLiteral(value)}`);
      return call.name === ANSWER ? `${ANSWER}(${list})` : `print(${call.name}(${list.join(", ")}))`;
    });
    // A tag inside the answer would close the block.
    return wrap(lines.join("\n") || `${ANSWER}(${pythonLiteral(text).replaceAll("</", "\\u003c/")})`, offer);
  },
};

function wrap(code: string, { prompt, wantsJson }: Offer): string {
  if (wantsJson) return JSON.stringify({ thought: "Next step.", code });
  return `Thought: Next step.\n${prompt.includes("<code>") ? `<code>\n${code}\n</code>` : `\`\`\`python\n${code}\n\`\`\``}`;
}

/** The code of a message, and how to find a place in it again. */
function codeIn(message: string): { code: string; roomAt(at: number): NoticeRoom | undefined } | undefined {
  const [text = ""] = message.split(`\n${CALLING}`, 1);
  const field = asString(leadingObject(text.trimStart())?.code);
  if (field !== undefined) {
    const roomAt = (at: number): NoticeRoom | undefined => {
      const rest = text.lastIndexOf(JSON.stringify(field.slice(at)).slice(1));
      return rest === -1 ? undefined : { fromEnd: message.length - rest, within: ["python", "json"] };
    };
    return { code: field, roomAt };
  }
  let code = "";
  for (const block of matchesOf(text, BLOCK)) {
    const inner = block[1] ?? block[2] ?? "";
    const start = block.index + (block[1] === undefined ? block[0].indexOf("\n") + 1 : "<code>".length);
    // Blank lines stand in for what is between the blocks, so that positions stay those of the message.
    code += "\n".repeat(start - code.length) + inner;
  }
  return code ? { code, roomAt: (at) => ({ fromEnd: message.length - at, within: ["python"] }) } : undefined;
}

function interpreterCall(code: string): ToolCall {
  return callOf(INTERPRETER, { code: code.trim() }, true);
}

function toolOf(name: string, list: string, description?: string): Tool {
  const given = Array.from(matchesOf(list, /(?:^|, )(\w+)(?:: (\w+))?/g));
  const properties = Object.fromEntries(given.map(([, key, type = ""]) => [key, TYPES.has(type) ? { type } : {}]));
  return { name, description, parameters: { type: "object", properties, required: Object.keys(properties) } };
}

function toolCallOf({ name, args }: PythonCall, tool?: Tool): ToolCall {
  const names = Object.keys(asObject(asObject(tool?.parameters).properties));
  return callOf(
    name,
    Object.fromEntries(args.map(({ keyword, value }, at) => [keyword ?? names[at] ?? at, value])),
    true,
  );
}

/** Whether the code does more with a result than to keep it and print it. */
function reshapesResults(code: string, calls: ToolCall[]): boolean {
  const names = new Set(calls.map(({ name }) => name));
  let rest = "";
  let from = 0;
  for (const { start, end } of callsIn(code, (name) => names.has(name))) {
    rest += code.slice(from, Math.max(from, start));
    from = Math.max(from, end);
  }
  return /[[.]|\bfor\b|\b(?!print\()\w+\(/.test((rest + code.slice(from)).replace(/#.*/g, ""));
}

/** `print("Sales:", sales)` puts words of the model's before the result. Those of an `except` say that it failed. */
function withoutCaption(text: string, { start, end }: Span, code: string): Span {
  const [caption = ""] = /^[^\n:]{1,80}:/.exec(text.slice(start, end)) ?? [];
  const isOwn = [`"${caption}`, `'${caption}`].some((each) => code.includes(each)) && !/\bexcept\b/.test(code);
  return isOwn ? trimmed(text, start + caption.length, end) : { start, end };
}
