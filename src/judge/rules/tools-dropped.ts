import { type AnsweredExchange, type ModelRequest, plural, type Tool } from "../../core/index.ts";
import { isPlausibleCount, promptWords } from "../reply/prompt-size.ts";
import type { Observation, Rule } from "../rule.ts";

// Real prompts with tools nearly always count 1.5 tokens a word or more, the chat template's own included.
const FEWEST_TOKENS_PER_WORD = 1.25;
const FEWEST_TOKENS_PER_TURN = 3;

export const toolsDropped: Rule = {
  id: "tools-dropped",
  on: "reply",
  check(exchange): Observation[] {
    const { request, reply } = exchange;
    if (reply.fromTranscript || reply.error || reply.calls.length > 0 || reply.serverActions.length > 0) return [];
    if (request.tools?.length === 0) {
      const message =
        "The request carries tool results but no tools, so the model cannot call one again and may write markup instead. Send the tools on every call.";
      return request.turns.at(-1)?.role === "tool" && !request.hiddenHistory ? [{ severity: "warning", message }] : [];
    }
    if (request.toolChoice === "required") {
      const hadItsChance = reply.finish !== "length" && reply.finish !== "filtered" && reply.finish !== "paused";
      const message =
        "The request forced a tool call and the reply has none. A hop dropped `tools` or `tool_choice`, or the server ignores them. Check each proxy on the way.";
      // A provider may run a tool of its own and leave no trace of it in the reply.
      const severity = request.tools?.every((tool) => tool.builtIn) ? "warning" : "error";
      return hadItsChance && !reply.refusal ? [{ severity, message }] : [];
    }
    return judgeTokenCount(exchange);
  },
};

/** The tools whose schemas belong in the prompt, when the model is free to call them. */
export function promptedTools({ tools = [], toolChoice }: ModelRequest): Tool[] {
  return toolChoice === "none" ? [] : tools.filter((tool) => !tool.builtIn);
}

function judgeTokenCount({ request, reply }: AnsweredExchange): Observation[] {
  const tools = promptedTools(request);
  const tokens = reply.inputTokens;
  if (!tokens || tools.length === 0) return [];
  const schemas = JSON.stringify(tools.map(({ name, description, parameters }) => [name, description, parameters]));
  if (isPlausibleCount(request, tokens, 2 * schemas.length)) return [];
  const calls = request.turns.flatMap((turn) => (turn.role === "assistant" ? turn.calls : []));
  const json = [schemas, ...calls.flatMap((call) => [call.name, call.arguments])].join(" ");
  const words = promptWords(request) + (json.match(/[\p{L}\d]+/gu)?.length ?? 0);
  if (tokens >= FEWEST_TOKENS_PER_WORD * words + FEWEST_TOKENS_PER_TURN * request.turns.length) return [];
  const message = `The upstream counted ${tokens} prompt tokens, too few for the ${words} words in the messages and ${plural(tools.length, "tool")}. A hop may be dropping \`tools\`. Check each proxy on the way.`;
  return [{ severity: "warning", message }];
}
