import { plural } from "../../core/index.ts";
import { defineRule } from "../rule.ts";

export const brokenStream = defineRule({
  id: "broken-stream",
  on: "reply",
  description: "A stream that was cut or garbled",
  severity: "error",
  messages: {
    cut: "The stream ended with no finish reason and no closing event, so the reply is incomplete. Check time-outs and buffering between here and the model.",
    unreadable:
      "{events} in the stream held no valid JSON, so part of the reply is lost. Check any proxy that rewrites the stream.",
    unindexed:
      "Tool calls were streamed without their `index`, and some SDKs then lose the call or its arguments. Update the server or proxy, or turn streaming off.",
  },
  fires: [
    "`error`: the stream ends with neither a finish reason nor a closing event.",
    "`error`: an event before the closing one holds no valid JSON.",
    "`error`: pieces of a call's arguments come with neither `index` nor id.",
    "`warning`: a call comes without its `index`.",
  ],
  quiet: [
    "A stream with only one of finish reason and closing event.",
    "Comments, pings, usage chunks, and anything after the closing event.",
    "A stream that ends in an error event, which is `error-in-success`.",
  ],
  blindSpots: [
    "A proxy that adds a finish reason or `[DONE]` to a cut stream, and one that drops whole events.",
    "Of a stream with several choices, only the one with index 0 is read.",
  ],
  watch: () => (reply) => Boolean(reply.stream?.unreadableFrames),
  check({ reply }) {
    const { stream } = reply;
    if (!stream || reply.error) return [];
    // Healthy servers may send only one of the two.
    if (!stream.terminated && !reply.finish) return [{ messageId: "cut" }];
    if (stream.unreadableFrames > 0)
      return [{ messageId: "unreadable", data: { events: plural(stream.unreadableFrames, "event") } }];
    if (stream.strayFragments > 0) return [{ messageId: "unindexed" }];
    return stream.unindexedCalls > 0 ? [{ messageId: "unindexed", severity: "warning" }] : [];
  },
});
