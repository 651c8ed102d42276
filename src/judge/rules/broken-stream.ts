import { plural } from "../../core/index.ts";
import type { Observation, Rule } from "../rule.ts";

export const brokenStream: Rule = {
  id: "broken-stream",
  on: "reply",
  check({ reply }): Observation[] {
    const { stream } = reply;
    if (!stream || reply.error) return [];
    // Healthy servers may send only one of the two.
    if (!stream.terminated && !reply.finish) {
      const message =
        "The stream ended with no finish reason and no closing event, so the reply is incomplete. Check time-outs and buffering between here and the model.";
      return [{ severity: "error", message }];
    }
    if (stream.unreadableFrames > 0) {
      const message = `${plural(stream.unreadableFrames, "event")} in the stream held no valid JSON, so part of the reply is lost. Check any proxy that rewrites the stream.`;
      return [{ severity: "error", message }];
    }
    if (stream.strayFragments + stream.unindexedCalls === 0) return [];
    const message =
      "Tool calls were streamed without their `index`, and some SDKs then lose the call or its arguments. Update the server or proxy, or turn streaming off.";
    return [{ severity: stream.strayFragments > 0 ? "error" : "warning", message }];
  },
};
