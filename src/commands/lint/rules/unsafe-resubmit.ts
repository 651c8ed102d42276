import { reachOf, runBy } from "../facts/calls.ts";
import { handlersOf } from "../facts/handlers.ts";
import { functionsToModel, modelWorkIn } from "../facts/models.ts";
import { outputOf, writesOf } from "../facts/writes.ts";
import { type Node, within } from "../syntax/tree.ts";
import type { CodeRule } from "./code-rule.ts";

const SAFEGUARD =
  /idempoten|redirect|^location\b|^303$|^back$|to_route|nonce|dedup|(request|submission|operation|change|proposal)[_-]?(id|key|token)|already_?(applied|done|seen)/i;

export const unsafeResubmit: CodeRule = {
  id: "unsafe-resubmit",
  severity: "warning",
  description: "A request handler applies a model's output with no idempotency key or redirect.",
  why: "A refresh or a retry sends the request again, and the change is applied twice or reported as stale.",
  fix: "Take an idempotency key and return the first receipt for a repeat, or redirect after the POST.",
  find(program) {
    return handlersOf(program).flatMap(({ fn }) => {
      const reach = reachOf(fn);
      const registration = fn.parent?.kind === "call" ? within(fn.parent) : [];
      const isSafeguard = ({ name }: Node): boolean => name.length > 2 && SAFEGUARD.test(name.slice(0, 80));
      if (registration.some(isSafeguard) || reach.some((one) => runBy(one).some(isSafeguard))) return [];
      const writes = writesOf(outputOf(functionsToModel(fn).flatMap(modelWorkIn)));
      const at = writes.find((write) => reach.some((one) => runBy(one).includes(write)));
      return at
        ? [{ at, message: "A request handler stores a model's output here, with no idempotency key and no redirect." }]
        : [];
    });
  },
};
