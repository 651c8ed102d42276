import { latestUserTurn } from "../core/exchange.ts";
import type { Rule } from "./rule.ts";

const CLAIM = /\bI have (?:sent|saved|created|archived|booked)\b/;

export const unbackedAction: Rule = {
  id: "unbacked-action",
  on: "reply",
  check({ request, reply }) {
    const worked = request.turns.slice(latestUserTurn(request.turns) + 1).some((turn) => turn.role === "tool");
    if (worked || !request.tools?.length || !CLAIM.test(reply.text)) return [];
    return [{ severity: "warning", message: "The answer claims an action, and no call was made for it." }];
  },
};
