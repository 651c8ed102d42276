import { asObject, asString, parseJson } from "../../core/index.ts";
import { chatMessages, type MessageForm, type Part } from "./parts.ts";

const ROLES: Record<string, string> = { human: "user", gpt: "assistant", chatgpt: "assistant", model: "assistant" };

/** ShareGPT's `{from, value}`, with the calls and results that fine-tuning tools add to it. */
export const sharegpt: MessageForm = {
  fits: ({ from, value }) => typeof from === "string" && value !== undefined,
  toChat({ from, value }) {
    const speaker = `${from}`;
    if (/^(?:observation|tool|function[-_]response)$/.test(speaker)) return [{ role: "tool", content: value }];
    if (!/^(?:function|tool)[-_]call$/.test(speaker)) {
      return [{ role: Object.hasOwn(ROLES, speaker) ? ROLES[speaker] : speaker, content: value }];
    }
    const calls = [parseJson(asString(value) ?? "") ?? value].flat().map(asObject);
    if (!calls.every(({ name }) => name)) return [{ role: "assistant", content: value }];
    return chatMessages(
      "assistant",
      calls.map((call): Part => ({ is: "call", id: undefined, name: call.name, input: call.arguments })),
    );
  },
};
