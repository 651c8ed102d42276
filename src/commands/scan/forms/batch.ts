import { asObject } from "../../../core/index.ts";
import type { Form } from "./form.ts";

export const batch: Form = {
  name: "Batch",
  reads: "The input and the output of an OpenAI or Anthropic batch, joined on `custom_id`. Name both files",
  fits: (line) =>
    typeof line.custom_id === "string" &&
    !("request" in line || "messages" in line) &&
    ["body", "params", "response", "result"].some((key) => key in line),
  read({ custom_id, url, body, params, response, result }) {
    const id = `${custom_id}`;
    if (params) return [{ is: "request", id, row: { id, api: "anthropic-messages", request: params } }];
    if (body) return [{ is: "request", id, row: { id, url, request: body } }];
    const reply = response ?? asObject(result).message;
    // It expired, or was cancelled or refused.
    return [{ is: "reply", id, row: reply ? { response: reply } : { status: 500 } }];
  },
};
