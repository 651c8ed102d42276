import { randomUUID } from "node:crypto";
import { prose, sentence, toolResult, words } from "./prose.ts";

/** Makes the bodies of one connection, one after another, until it has no more. */
export type Load = () => () => string | undefined;

export const MODEL = "bench-model";

const SYSTEM = JSON.stringify({ role: "system", content: `You help with sales. ${prose(1500)}` });
const TOOLS = JSON.stringify(
  Array.from({ length: 20 }, (_, index) => ({
    type: "function",
    function: {
      name: `look_up_${index}`,
      description: prose(200),
      parameters: {
        type: "object",
        properties: {
          query: { type: "string", description: sentence() },
          limit: { type: "integer", description: sentence() },
        },
        required: ["query"],
      },
    },
  })),
);

function chat(more: object): Load {
  return () => () =>
    JSON.stringify({ model: MODEL, messages: [{ role: "user", content: `${sentence()}\n\n${prose(820)}` }], ...more });
}

/** The next messages of an agent's conversation. After four tool calls it has answered, and gets a new question. */
function step(turn: number, resultSize: number): string {
  const id = `call_${randomUUID()}`;
  const call = { name: `look_up_${turn % 20}`, arguments: JSON.stringify({ query: words(4) }) };
  const round = [
    { role: "assistant", content: null, tool_calls: [{ id, type: "function", function: call }] },
    { role: "tool", tool_call_id: id, content: toolResult(resultSize) },
  ];
  const question = [
    ...(turn > 0 ? [{ role: "assistant", content: prose(400) }] : []),
    { role: "user", content: sentence() },
  ];
  return JSON.stringify(turn % 5 === 0 ? question : round).slice(1, -1);
}

const agentBody = (steps: string[]): string =>
  `{"model":"${MODEL}","messages":[${SYSTEM},${steps.join(",")}],"tools":${TOOLS}}`;

/** Conversations that grow by a turn with each request, and end after `turns`. By default they average 100 KB. */
export function growing(turns = 55, resultSize = 3200): Load {
  return () => {
    const steps = Array.from({ length: Math.floor(Math.random() * turns) }, (_, turn) => step(turn, resultSize));
    return () => {
      if (steps.length >= turns) steps.length = 0;
      steps.push(step(steps.length, resultSize));
      return agentBody(steps);
    };
  };
}

export const LOADS = {
  small: chat({}),
  stream: chat({ stream: true }),
} satisfies Record<string, Load>;
