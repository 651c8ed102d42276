// Real conversations, sent turn by turn as their agents sent them.
import { readRows } from "../accuracy/measure.ts";
import { type Load, MODEL } from "./loads.ts";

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
export function replay(conversations: Message[][]): Load {
  let started = 0;
  function* requests(): Generator<string, never> {
    for (;;) {
      const row = started++ % conversations.length;
      // White space that differs on each pass, so that nothing is remembered from the last one.
      const salt = started.toString(2).replaceAll("0", " ").replaceAll("1", "\n");
      const messages = (conversations[row] ?? []).map((message) =>
        message.role !== "system" && typeof message.content === "string"
          ? { ...message, content: message.content + salt }
          : message,
      );
      const names = new Set(
        messages.flatMap(({ tool_calls: calls }) => calls?.map((call) => call.function.name) ?? []),
      );
      const tools = [...names].map((name) => ({ type: "function", function: { name } }));
      for (const [at, { role }] of messages.entries()) {
        if (role === "assistant" && at > 0)
          yield JSON.stringify({ model: MODEL, user: String(row), messages: messages.slice(0, at), tools });
      }
    }
  }
  return () => {
    const own = requests();
    return () => own.next().value;
  };
}
