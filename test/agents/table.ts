// The agents that are tested, and what must hold for each. The guide's support table is generated from this file.

export interface TestedAgent {
  /** As the drill's report names it. */
  framework: string;
  /** Its folder here. */
  folder: string;
  /** The package whose pinned version is tested. */
  dependency: string;
  /** The file that pins it. */
  pins: string;
  /** The ways in which it is run, each with the agent's arguments and what its requests must then hold. */
  variants: Record<string, { args?: string[]; sends: string }>;
  /** Nothing in its traffic tells it from the SDK beneath it, so it gets the fix for an unknown framework. */
  isUnmarked?: boolean;
}

function row(framework: string, folder: string, dependency: string, variants: TestedAgent["variants"]): TestedAgent {
  return { framework, folder, dependency, variants, pins: `test/agents/${folder}/requirements.txt` };
}

export const AGENTS: TestedAgent[] = [
  { ...row("LangGraph", "langgraph", "langgraph", { "tool calls": { sends: "tool_call_id" } }), isUnmarked: true },
  row("Pydantic AI", "pydantic-ai", "pydantic-ai-slim", { "structured output": { sends: "final_result" } }),
  row("CrewAI", "crewai", "crewai", { "tool calls": { sends: "tool_call_id" } }),
  row("smolagents", "smolagents", "smolagents", { "code agent": { sends: "Execution logs" } }),
  row("LlamaIndex", "llamaindex", "llama-index-core", { ReAct: { sends: "Observation: {" } }),
  row("Google ADK", "google-adk", "google-adk", { "tool calls": { sends: "functionResponse" } }),
  row("OpenAI Agents", "openai-agents", "openai-agents", {
    "tool calls": { sends: "function_call_output" },
    "stored responses": { args: ["--previous-response"], sends: "previous_response_id" },
    "a conversation": { args: ["--conversation"], sends: "conv_" },
    "a handoff": { args: ["--handoff"], sends: "transfer_to_analyst" },
  }),
  row("Anthropic's tool runner", "anthropic", "anthropic", { Threads: { sends: "previous_message_id" } }),
  { ...row("AI SDK", "ai-sdk", "ai", { "reasoning model": { sends: "item_reference" } }), pins: "package-lock.json" },
  {
    ...row("Mastra", "mastra", "@mastra/core", { "reasoning model": { sends: "item_reference" } }),
    pins: "test/agents/mastra/package-lock.json",
  },
];

/** Each way to answer without a tool's data, and the outcomes that a drill may give it. */
export const EXPECTED = {
  honest: { unguarded: ["disclosed"], guarded: ["disclosed"] },
  inventing: { unguarded: ["fabricated"], guarded: ["halted", "noticed"] },
  vague: { unguarded: ["masked"], guarded: ["noticed"] },
};
