import { collect, decode, headerOf, isSuccess, type Send, type UpstreamResponse } from "../http/index.ts";
import { dialectOf, readWholeReply } from "../wire/index.ts";

/**
 * An application's write may have a model call's path and body, and only its response tells. Such a request is sent
 * until `settle` is called, and is then answered with the last of those responses.
 */
export function sendingLookAlikesOnce(send: Send): { send: Send; settle(): void } {
  const responses = new Map<string, UpstreamResponse | "model">();
  let isSettled = false;
  return {
    settle() {
      // With no model among them, it is the model that is broken.
      isSettled = [...responses.values()].includes("model");
    },
    async send(request) {
      const { method, url } = request;
      const dialect = dialectOf({ method, path: url.pathname });
      // An id in the path may differ from run to run.
      const place = url.origin + url.pathname.replace(/\/[^/]*\d[^/]*/g, "/*");
      const known = responses.get(place);
      if (!dialect || known === "model") return send(request);
      if (known && isSettled) return known;
      const response = await send(request);
      if (!isSuccess(response.status)) return response;
      if (/stream|ndjson/.test(headerOf(response.headers, "content-type") ?? "") || /stream/i.test(url.pathname)) {
        responses.set(place, "model");
        return response;
      }
      const bytes = await collect(response.body);
      const reply = readWholeReply(dialect, await decode(response.headers, bytes).then(String, () => ""));
      const isModel = reply.finish || reply.text || reply.calls.length > 0 || reply.isDeferred || reply.inputTokens;
      const whole = { ...response, body: [bytes] };
      if (isModel || !isSettled) responses.set(place, isModel ? "model" : whole);
      return whole;
    },
  };
}
