import { enclosingFunction } from "../facts/calls.ts";
import { waitsEachTurn } from "../facts/ceilings.ts";
import { functionsInRequests } from "../facts/handlers.ts";
import { isRetry, modelLoopsOf } from "../facts/loops.ts";
import type { CodeRule } from "./code-rule.ts";

export const longWorkInRequest: CodeRule = {
  id: "long-work-in-request",
  severity: "warning",
  description: "A request handler makes a loop of model calls.",
  why: "The browser or a proxy gives up first, and the work is lost or done twice.",
  fix: "Queue a job, answer at once, and let the page ask for the result.",
  find(program) {
    const inRequest = functionsInRequests(program);
    return modelLoopsOf(program)
      .filter((loop) => inRequest.has(enclosingFunction(loop.at)) && !isRetry(loop) && !waitsEachTurn(loop))
      .map(({ at }) => ({ at, message: "This loop of model calls runs while a web request waits." }));
  },
};
