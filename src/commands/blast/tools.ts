import { importLines } from "./imports.ts";
import type { Source } from "./source.ts";

/** Whether a file sends tools, most urgent first. `no` means that no sign of them was seen. */
export const TOOL_USES = ["yes", "unknown", "no"] as const;
export type ToolUse = (typeof TOOL_USES)[number];

const FIELD = "(?:[tT]ools|functions|tool_choice|toolChoice|function_?[dD]eclarations|mcp_servers|mcpServers)";
const SENDS_TOOLS = new RegExp(
  [
    `(?<![\\w$])${FIELD}\\\\?["']?\\]? *(?:=>|=(?!=)|:)`,
    // The shorthand of JavaScript, on one line or on its own.
    "[{,] *tools *[,}](?!.*\\bfrom\\b)|^[ \\t]*tools,?$",
    `\\.(?:bind_?[tT]ools|(?:with|add|set)_?[tT]ools?|tools|runTools|toolRunner)\\(|\\(["']${FIELD}["'],`,
    "@(?:\\w+\\.)?(?:function_)?tool\\b|@Tool\\b",
  ].join("|"),
  "m",
);
/** A parameter that callers may leave out, as in a shared wrapper. */
const OPTIONAL_TOOLS =
  /\btools\?:|\b(?:def|function|fn|func)\b[^(\n]{0,80}\([^)]{0,600}\btools\b[^,)=]{0,60}= *(?:None|null|nil|undefined|\[\]|\(\))/;
const AGENT_FRAMEWORK =
  /^\s*from agents import|@openai\/agents|claude[-_]agent[-_]sdk|\b(?:crewai|autogen\w*|smolagents|pydantic_ai|langgraph|agno|strands|semantic_kernel|google\.adk|mastra)\b|\b(?:langchain|llama_?index)\b.*\bagents?\b/i;

const SDK = /openai|anthropic|ollama|litellm|genai|generativeai|langchain|llama_?index|@ai-sdk|instructor/i;
const HTTP_CALL =
  /\b(?:fetch|axios|got|ky|urlopen|curl_init|file_get_contents|wp_remote_post|HTTPS?Connection|NewRequest\w*)\s*\(|\.(?:post\w*|request|stream)\s*[(<]|\b(?:curl|wget|httpx|aiohttp|reqwest|HttpClient|HttpRequest|Invoke-RestMethod|Net::HTTP|Faraday|Guzzle\w*)\b|::post\(|\bnew \w*Client\(/i;

/** What a file's own text shows. `line` counts from 0. */
export function toolUseOf(source: Source): { tools: ToolUse; line?: number } {
  const { text } = source;
  const framework = importLines(source).find((each) => AGENT_FRAMEWORK.test(each.text));
  if (framework) return { tools: "yes", line: framework.line };
  const offset = text.search(SENDS_TOOLS);
  if (offset < 0) return { tools: "no" };
  return { tools: OPTIONAL_TOOLS.test(text) ? "unknown" : "yes", line: text.slice(0, offset).split("\n").length - 1 };
}

/** Whether it makes requests itself, and does not merely hold an address for others. */
export function makesCalls(source: Source): boolean {
  if (source.kind !== "code") return /\b(?:curl|wget|Invoke-RestMethod|Invoke-WebRequest)\b/.test(source.text);
  return (
    HTTP_CALL.test(source.text) || importLines(source).some(({ text }) => SDK.test(text) || AGENT_FRAMEWORK.test(text))
  );
}

/** The line that imports a provider's SDK, when the file leaves the SDK to read its address from the environment. */
export function sdkLine(source: Source, provider: string): number | undefined {
  if (/\b(?:base_?url|api_base)["']? *[=:] *["']http/i.test(source.text)) return undefined;
  const own = provider === "Gemini" ? /genai|generativeai/ : new RegExp(provider, "i");
  // These speak to OpenAI unless they are told otherwise.
  const isBuiltOnIt = (text: string): boolean =>
    /litellm/.test(text) || (provider === "OpenAI" && AGENT_FRAMEWORK.test(text));
  return importLines(source).find(({ text }) => own.test(text) || isBuiltOnIt(text))?.line;
}

export function mostUrgent(uses: ToolUse[]): ToolUse | undefined {
  return TOOL_USES.find((use) => uses.includes(use));
}
