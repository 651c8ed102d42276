// What makes a failed tool end the run in each framework. test/agents applies these very diffs, and drills again.
import { type AgentRun, exchangesOf, givenTurns } from "./agent-run.ts";

export interface Repair {
  /** Absent when the traffic did not show it. */
  framework?: string;
  /** Why raising is enough, or what else it takes. */
  advice: string;
  /** `...` stands for the user's own code. Absent when not even the language is known. */
  diff?: string;
}

interface KnownRepair extends Required<Repair> {
  /** What a line of its headers holds. */
  header?: RegExp;
  /** What its system prompt holds, where it sends only the headers of the SDK beneath it. */
  prompt?: RegExp;
  /** An agent that streams any call swallows the exception that this fix throws. */
  failsInStreams?: true;
}

const PYTHON = `+from failloud import checked

+@checked
 def each_tool(...):`;

const JAVASCRIPT = `+import { checked, ToolFailure } from "failloud";

 const tools = ...
+for (const name in tools) tools[name] = checked(tools[name], { name });`;

const endsTheRun = (framework: string): Pick<KnownRepair, "framework" | "advice"> => ({
  framework,
  advice: `In ${framework} that ends the run.`,
});

const carriesOn = (framework: string, unless: string): Pick<KnownRepair, "framework" | "advice"> => ({
  framework,
  advice: `${framework} hands the exception to the model, unless ${unless}.`,
});

export const REPAIRS: KnownRepair[] = [
  { ...endsTheRun("Pydantic AI"), header: /^pydantic-ai\//, diff: PYTHON },
  { ...endsTheRun("Google ADK"), header: /\bgoogle-adk\/\S+ gl-python\//, diff: PYTHON },
  {
    ...carriesOn("CrewAI", 'the agent has `tool_failure_policy="raise"`'),
    prompt: /^You are .*\nYour personal goal is: /s,
    diff: `${PYTHON}

 ... = Agent(
+    tool_failure_policy="raise",`,
  },
  {
    ...carriesOn("smolagents", "a step callback raises it again"),
    prompt: /^You are an expert assistant who can solve any task using code blobs\./,
    diff: `${PYTHON}

+def stop_on_failure(step):
+    if "ToolFailure" in str(step.error):
+        raise step.error
 ... = CodeAgent(
+    step_callbacks=[stop_on_failure],`,
  },
  {
    ...carriesOn("LlamaIndex", "you watch the run's events for it"),
    prompt: /^You are designed to help with a variety of tasks, from answering questions to providing summaries/,
    diff: `+from failloud import ToolFailure, checked
+from llama_index.core.agent.workflow import ToolCallResult

+@checked
 def each_tool(...):

-    response = await agent.run(...)
+    handler = agent.run(...)
+    async for event in handler.stream_events():
+        if isinstance(event, ToolCallResult) and isinstance(event.tool_output.exception, ToolFailure):
+            await handler.cancel_run()
+            raise event.tool_output.exception
+    response = await handler`,
  },
  {
    ...carriesOn("OpenAI Agents", "the tool has `failure_error_function=None`"),
    header: /^Agents\/Python /,
    diff: `+from failloud import checked

-@function_tool
+@function_tool(failure_error_function=None)
+@checked`,
  },
  {
    ...carriesOn("Anthropic's tool runner", "your loop looks at each result"),
    header: /^\w*Anthropic\w*\/Python .*\bBetaToolRunner\b/,
    diff: `${PYTHON}

-message = runner.until_done()
+for message in runner:
+    for result in (runner.generate_tool_call_response() or {}).get("content", []):
+        if result.get("is_error") and "ToolFailure" in str(result["content"]):
+            raise RuntimeError(result["content"])`,
  },
  {
    ...carriesOn("AI SDK", "`prepareStep` throws it again"),
    header: /^ai\/\d/,
    failsInStreams: true,
    diff: `${JAVASCRIPT}

 ... await generateText({
+  prepareStep({ steps }) {
+    for (const part of steps.at(-1)?.content ?? [])
+      if (part.type === "tool-error" && part.error instanceof ToolFailure) throw part.error;
+  },`,
  },
  {
    ...carriesOn("Mastra", "a hook aborts the run"),
    header: /^mastra\//,
    diff: `${JAVASCRIPT}

-const result = await agent.generate(...);
+const stop = new AbortController();
+const result = await agent.generate(..., {
+  abortSignal: stop.signal,
+  hooks: { afterToolCall: ({ error }) => void (error && stop.abort(error)) },
+});
+stop.signal.throwIfAborted();`,
  },
];

const IN_ANY_FRAMEWORK =
  "A framework may hand the exception to the model, so also keep it, and raise it again before the answer is used.";

/** These hold whatever the framework does with an exception. */
export const GENERAL_REPAIRS = {
  Python: {
    advice: IN_ANY_FRAMEWORK,
    diff: `+from failloud import checked
+findings = []  # one list for each run

+@checked(on_finding=findings.append)
 def each_tool(...):

+for finding in findings:
+    if finding["severity"] == "error":
+        raise RuntimeError(finding["message"])
 print(...)`,
  },
  JavaScript: {
    advice: IN_ANY_FRAMEWORK,
    diff: `+import { checked } from "failloud";

 const tools = ...
+const failures = []; // one list for each run
+const onFinding = ({ severity, message }) => severity === "error" && failures.push(message);
+for (const name in tools) tools[name] = checked(tools[name], { name, onFinding });

+if (failures.length > 0) throw new Error(failures[0]);
 console.log(...);`,
  },
} satisfies Record<string, Repair>;

export function repairFor(control: Pick<AgentRun, "clients" | "records">): Repair {
  const clients = [...control.clients];
  const systemPrompts = givenTurns(control.records).flatMap(({ role, text }) => (role === "system" ? text : []));
  const [known, another] = REPAIRS.filter(
    ({ header, prompt }) =>
      clients.some((line) => header?.test(line)) || systemPrompts.some((text) => prompt?.test(text)),
  );
  const isSwallowed = known?.failsInStreams && exchangesOf(control.records).some(({ request }) => request.stream);
  // Of two frameworks, we cannot tell which one runs the tools.
  if (known && !another && !isSwallowed) return { framework: known.framework, advice: known.advice, diff: known.diff };
  if (clients.every((line) => /python|pydantic/i.test(line))) return GENERAL_REPAIRS.Python;
  if (clients.every((line) => /\b(?:js|javascript|node|undici)\b/i.test(line))) return GENERAL_REPAIRS.JavaScript;
  return { advice: IN_ANY_FRAMEWORK };
}
