// Real conversations, sent turn by turn as their agents sent them.
import { readRows } from "../accuracy/measure.ts";
import { MODEL } from "./loads.ts";

interface Message {
  role: string;
  content?: unknown;
  tool_calls?: { function: { name: string } }[];
}

export async function readConversations(dir: string): Promise<Message[][]> {
  const rows = await readRows<{ label: string; messages: Message[] }>(dir, "transcripts");
  return rows.filter(({ label }) => label === "clean").map(({ messages }) => messages);
}

/** A request's `user` field tells the upstream which conversation it is, so that it can give the real reply. */
export function requestsOf(messages: Message[], row: number): string[] {
  const names = new Set(messages.flatMap(({ tool_calls: calls }) => calls?.map((call) => call.function.name) ?? []));
  const tools = [...names].map((name) => ({ type: "function", function: { name } }));
  return messages.flatMap(({ role }, at) =>
    role === "assistant" && at > 0
      ? JSON.stringify({ model: MODEL, user: String(row), messages: messages.slice(0, at), tools })
      : [],
  );
}

/** For each connection: it takes the next conversation that nobody has sent, and ends when none is left. */
export function replay(conversations: string[][]): () => () => string | undefined {
  const left = conversations.toReversed();
  return () => {
    let own: string[] = [];
    return () => {
      while (own.length === 0 && left.length > 0) own = left.pop()?.toReversed() ?? [];
      return own.pop();
    };
  };
}
