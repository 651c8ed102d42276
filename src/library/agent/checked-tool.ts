import { type Finding, isBlank, type ToolResult } from "../../core/index.ts";
import { classifyResult, type Failure, isBroken, type ToolContract } from "../../judge/index.ts";
import { checked } from "../tools/checked.ts";
import { contractAround } from "../tools/nesting.ts";
import type { AgentTool, ToolContext } from "../tools/tool.ts";
import { ToolFailure } from "../tools/tool-failure.ts";
import { read } from "../tools/tool-return.ts";

/** Gives a tool's result and the text of it for the model, or throws `ToolFailure`. */
export type RunTool = (input: unknown, context: ToolContext) => Promise<{ output: unknown; text: string }>;

export function runnerOf(tool: AgentTool, contract: ToolContract, onFinding: (finding: Finding) => void): RunTool {
  const { name } = tool;
  const guarded = checked(tool, { ...contract, onFinding });
  return async (input, context) => {
    const output = await guarded.execute(input, context);
    const { text, hasMedia } = await read(output);
    if (!hasMedia || !isBlank(text)) return { output, text };
    const message = `The result of ${name} is neither text nor JSON, so the model cannot be shown it. Convert it in the tool.`;
    onFinding({ rule: "tool-failure", severity: "error", message, kind: "contract", tool: name });
    throw new ToolFailure({ kind: "contract", reason: "it is neither text nor JSON", tool: name, cause: output });
  };
}

/** How a result that `checked` let through ended. It is not broken, whatever it looks like, but it may be bad news or empty. */
export function shortfallOf(tool: AgentTool, contract: ToolContract, result: ToolResult): Failure | undefined {
  const failure = classifyResult(result, contractAround(tool.execute, contract));
  return failure && !isBroken(failure) ? { ...failure, confident: false } : undefined;
}
