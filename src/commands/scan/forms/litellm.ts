import { asObject } from "../../../core/index.ts";
import { decoded } from "../files/loose-json.ts";
import { type Form, field, timeOf } from "./form.ts";
import { tracedCall } from "./traced.ts";

const FIX = "set `store_prompts_in_spend_logs`, and leave `turn_off_message_logging` off";

export const litellm: Form = {
  name: "LiteLLM",
  reads: "Spend logs with stored prompts, and the standard logging payload",
  fits: (record) => typeof record.call_type === "string" && field(record, "startTime") !== undefined,
  read(record) {
    // A call that failed early has no type.
    if (!/completion|responses$|messages|generate_content|^$/.test(`${record.call_type}`)) return [];
    const sent = asObject(decoded(record.proxy_server_request));
    const body = asObject(sent.body ?? sent);
    const input = (body.messages ?? body.input ?? body.contents) ? body : decoded(record.messages);
    const isRedacted = /^.{0,60}redacted.by.litel+m/i.test(JSON.stringify([body.messages ?? input].flat()[0]) ?? "");
    const step = {
      id: record.request_id ?? record.id,
      trace: record.litellm_call_id,
      time: timeOf(field(record, "startTime")),
      input: isRedacted ? undefined : input,
      output: record.status === "failure" ? undefined : record.response,
    };
    const options = { model: record.model, ...asObject(decoded(record.model_parameters)) };
    return [{ ...tracedCall(step, FIX, options), cutMark: "(litellm_truncated" }];
  },
};
