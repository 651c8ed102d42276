import { hostOf } from "../facts/calls.ts";
import { isPaced } from "../facts/ceilings.ts";
import { handlersOf } from "../facts/handlers.ts";
import { isRetry, modelLoopsOf } from "../facts/loops.ts";
import { waysToModel } from "../facts/models.ts";
import type { Program } from "../syntax/tree.ts";
import type { Check, Found } from "./found.ts";

export const longWorkInRequest: Check = {
  id: "long-work-in-request",
  severity: "warning",
  description: "A request handler makes a loop of model calls.",
  why: "The browser or a proxy gives up first, and the work is lost or done twice.",
  fix: "Queue a job, answer at once, and let the page ask for the result.",
  find(program: Program): Found[] {
    const inRequest = new Set(handlersOf(program).flatMap(({ fn }) => waysToModel(fn)));
    return modelLoopsOf(program)
      .filter((loop) => inRequest.has(hostOf(loop.at)) && !isRetry(loop) && !isPaced(loop))
      .map(({ at }) => ({ at, message: "This loop of model calls runs while a web request waits." }));
  },
};
