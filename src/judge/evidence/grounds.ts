import { type AnsweredExchange, latestUserTurn, type Tool, type ToolCall } from "../../core/exchange.ts";

/** What an answer may rest on. It is in the order of the conversation, because the latest is searched first. */
export function groundsOf({ request, reply, time = reply.time }: AnsweredExchange): { text: string }[] {
  const current = latestUserTurn(request.turns);
  const sources: { text: string }[] = time === undefined ? [] : [{ text: new Date(time).toJSON()?.slice(0, 10) ?? "" }];
  for (const tool of request.tools ?? []) sources.push(new ToolText(tool));
  for (const [index, turn] of request.turns.entries()) {
    // Arguments say what the model did, so the answer may report them, unless the tool refused.
    if (turn.role === "tool" && turn.call && !turn.flagged) sources.push(argumentsText(turn.call));
    // An earlier answer was judged in its own turn. What the model told itself since then proves nothing.
    if (turn.role !== "assistant" || index < current) sources.push(turn);
  }
  return sources;
}

export function argumentsText(call: ToolCall): { text: string } {
  return { text: call.arguments };
}

/** Few answers send the search back as far as the tools, so each is written out only then. */
class ToolText {
  readonly #tool: Tool;

  constructor(tool: Tool) {
    this.#tool = tool;
  }

  get text(): string {
    return JSON.stringify(this.#tool);
  }
}
