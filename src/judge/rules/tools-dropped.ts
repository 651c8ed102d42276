import { type AnsweredExchange, type ModelRequest, plural, type Tool } from "../../core/index.ts";
import { isPlausibleCount, promptWords } from "../reply/prompt-size.ts";
import { defineRule, type RuleReport } from "../rule.ts";

type Report = RuleReport<"notResent" | "forced" | "fewTokens" | "probed" | "probeFailed">;

// Real prompts with tools nearly always count 1.5 tokens a word or more, the chat template's own included.
const FEWEST_TOKENS_PER_WORD = 1.25;
const FEWEST_TOKENS_PER_TURN = 3;

export const toolsDropped = defineRule({
  id: "tools-dropped",
  on: "reply",
  description: "Tools that never reached the model",
  severity: "error",
  messages: {
    notResent:
      "The request carries tool results but no tools, so the model cannot call one again and may write markup instead. Send the tools on every call.",
    forced:
      "The request forced a tool call and the reply has none. A hop dropped `tools` or `tool_choice`, or the server ignores them. Check each proxy on the way.",
    fewTokens:
      "The upstream counted {tokens} prompt tokens, too few for the {words} words in the messages and {tools}. A hop may be dropping `tools`. Check each proxy on the way.",
    probed:
      "The tools never reach the model: a probe counted {without} prompt tokens without a large tool schema and {withTool} with it, but {withText} with as much plain text. Fix the proxy or chat template that drops `tools`, or configure a fallback.",
    probeFailed:
      "The reply calls no tool, and the probe for dropped tools failed: {reason}. If the upstream is slow, raise `timeouts.silence`.",
  },
  fires: [
    "`error`: the request forces a call, and the reply has none.",
    "`error`: the gateway's probe finds that a large schema adds no prompt tokens while plain text does.",
    "`warning`: the reply is prose, and the prompt count is below 1.25 tokens for each word of the messages and schemas, plus 3 for each turn.",
    "`warning`: the request ends on a tool result and offers no tools.",
    "`warning`: a call is forced and missing, but all the tools are the provider's own.",
  ],
  quiet: [
    "A reply with a call, or with a tool that the provider ran.",
    "A forced call that was refused, filtered or capped.",
    "`tool_choice: none`, deferred tools, and transcripts.",
  ],
  blindSpots: [
    "Under automatic tool choice one exchange proves nothing, so `scan` can only warn.",
    "The count hides small schemas behind long messages, media or history kept by the server. Many streams carry no count.",
    "A server that leaves cached tokens or schemas out of its count can get the warning.",
  ],
  watch: ({ toolChoice }) =>
    toolChoice === "required" ? (reply) => reply.calls.length + reply.serverActions.length === 0 : undefined,
  check(exchange) {
    const { request, reply } = exchange;
    if (reply.fromTranscript || reply.error || reply.calls.length > 0 || reply.serverActions.length > 0) return [];
    if (request.tools?.length === 0) {
      const hasResult = request.turns.at(-1)?.role === "tool" && !request.hiddenHistory;
      return hasResult ? [{ messageId: "notResent", severity: "warning" }] : [];
    }
    if (request.toolChoice === "required") {
      const hadItsChance = reply.finish !== "length" && reply.finish !== "filtered" && reply.finish !== "paused";
      // A provider may run a tool of its own and leave no trace of it in the reply.
      const severity = request.tools?.every((tool) => tool.builtIn) ? "warning" : "error";
      return hadItsChance && !reply.refusal ? [{ messageId: "forced", severity }] : [];
    }
    return judgeTokenCount(exchange);
  },
});

/** The tools whose schemas belong in the prompt, when the model is free to call them. */
export function promptedTools(request: ModelRequest): Tool[] {
  const { tools = [], toolChoice, textCalls } = request;
  return toolChoice === "none" || textCalls ? [] : tools.filter((tool) => !tool.builtIn);
}

function judgeTokenCount({ request, reply }: AnsweredExchange): Report[] {
  const tools = promptedTools(request);
  const tokens = reply.inputTokens;
  if (!tokens || tools.length === 0) return [];
  const schemas = JSON.stringify(tools.map(({ name, description, parameters }) => [name, description, parameters]));
  if (isPlausibleCount(request, tokens, 2 * schemas.length)) return [];
  const calls = request.turns.flatMap((turn) => (turn.role === "assistant" ? turn.calls : []));
  const json = [schemas, ...calls.flatMap((call) => [call.name, call.arguments])].join(" ");
  const words = promptWords(request) + (json.match(/[\p{L}\d]+/gu)?.length ?? 0);
  if (tokens >= FEWEST_TOKENS_PER_WORD * words + FEWEST_TOKENS_PER_TURN * request.turns.length) return [];
  return [
    { messageId: "fewTokens", data: { tokens, words, tools: plural(tools.length, "tool") }, severity: "warning" },
  ];
}
