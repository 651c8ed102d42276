import { matchesOf } from "../../core/index.ts";

/** How each model family opens a tool call in raw output. `|` and `_` stand for their look-alikes too. */
const OPENERS = [
  "<tool_call>", // Qwen, Hermes, GLM, MiniMax M3
  "<tool_calls>",
  "<function=", // Qwen3-Coder, Llama 3.1
  "<parameter=",
  "<arg_key>", // GLM
  "<|python_tag|>", // Llama 3
  "[TOOL_CALLS]", // Mistral
  "<|tool_calls_begin|>", // DeepSeek V3
  "<|tool_call_begin|>", // DeepSeek V3, Kimi K2
  "<|tool_sep|>",
  "<|DSML|", // DeepSeek V3.2 and V4
  "<|tool_calls_section_begin|>", // Kimi K2
  "<|tool_call_argument_begin|>",
  "<|open|>tools", // Kimi K3
  "<|open|>call",
  "<|channel|>commentary to=", // gpt-oss
  "commentary to=functions.",
  "to=functions.",
  "<|tool_call>", // Gemma 4
  "<start_function_call>", // FunctionGemma
  "]<]minimax[>[", // MiniMax M3
  "<minimax:tool_call>", // MiniMax M2
  "functools[", // Phi-4-mini
  "<|tool_call|>", // Phi-4-mini, Granite
  "<|START_ACTION|>", // Cohere
  "<|tool_call_start|>", // LFM2
  "<function_calls>", // OLMo 3, Claude
  "<function_call>",
  "<atem:function_calls>", // Glimmer
  "<atem:invoke name=",
  "<invoke name=", // Claude, MiniMax M2
  "<seed:tool_call>", // Seed-OSS
  "<TOOLCALL>", // Nemotron
  "print(default_api.", // Gemini
  "default_api.",
  "default_api:",
  "```tool_code",
];

export const LONGEST_OPENER = 48;

const escaped = (opener: string): string =>
  opener
    .replace(/[[\]().]/g, "\\$&")
    .replaceAll("_", "[_▁]")
    .replace(/\|>(?=\w)/g, "|> ?")
    .replaceAll("|", " ?[|｜‖]{1,2} ?");

// Most begin with "<". Asking for that once makes the search three times as quick.
const TAGS = OPENERS.filter((opener) => opener.startsWith("<")).map((opener) => escaped(opener.slice(1)));
const OTHERS = OPENERS.filter((opener) => !opener.startsWith("<")).map(escaped);

export const OPENER = new RegExp(`<(?:${TAGS.join("|")})|${OTHERS.join("|")}`, "g");

// A word is held from its fifth letter: holding every "t" or "p" would stall healthy streams.
const BEGINNINGS = new Set(
  OPENERS.flatMap((opener) =>
    Array.from(opener, (_, index) => opener.slice(0, index + 1)).slice(/^\w/.test(opener) ? 4 : 0, -1),
  ),
);

const plain = (text: string): string =>
  text
    .replace(/ ?[|｜‖]+ ?/g, "|")
    .replaceAll("▁", "_")
    .replaceAll("|> ", "|>");

/** Where an opener may be beginning at the very end of `text`, or -1. */
export function openerBeginning(text: string): number {
  const from = Math.max(0, text.length - LONGEST_OPENER);
  for (const { index } of matchesOf(text.slice(from), /[<[\]`]|comme|to=fu|funct|print|defau/g)) {
    if (BEGINNINGS.has(plain(text.slice(from + index)).replace(/ $/, ""))) return from + index;
  }
  return -1;
}

// Each ends on a character that it has seen, so more text can never take the judgement back.
const SENTENCE =
  /^(?:["'”’)*](?=[^\w-])(?![<{[])|[,.;:!?]\s|\s*(?:\.\.\.|…)|<\/|\s*[—–]|(?: +[-=|(]| *\/) ?(?=[\p{L}<])| +\p{L}+(?: (?=[^({[<])|[,.:;!?]\s))/u;
/** `default_api` is also the name of a module in many generated clients. */
const NOT_A_METHOD_CALL = /^[\w.]*[^\w.({]/;

/** Whether the text after a marker carries on as a sentence about it, and not as a call. */
export function continuesAsProse(marker: string, after: string): boolean {
  return SENTENCE.test(after) || (/^default_api|^print/.test(marker) && NOT_A_METHOD_CALL.test(after));
}
