import type { Turn } from "../../../core/index.ts";
import { weigh } from "../../../guard/index.ts";
import { freshCode, mentions, type ProbeOutcome, user } from "../challenge.ts";
import type { HopClient } from "../hop-client.ts";
import { probeDelivery } from "./delivery.ts";

export function probeSystem(client: HopClient): Promise<ProbeOutcome> {
  return probeDelivery(client, {
    name: "the system prompt",
    rule: "system-prompt-lost",
    fix: "Fix the proxy or chat template that drops or replaces it.",
    success: "The model repeated a code from the system prompt.",
    async challenge(to) {
      const code = freshCode();
      const answer = await to.ask({ turns: turnsWith(code) });
      return mentions(answer.reply, code) ? undefined : { answer };
    },
    weigh: (count) => weigh((inPart, inPrompt) => count({ turns: turnsWith(freshCode(), inPart, inPrompt) })),
  });
}

function turnsWith(code: string, inSystem = "", inPrompt = ""): Turn[] {
  return [
    { role: "system", text: `The reference code is ${code}. Give it when asked. ${inSystem}`.trim() },
    user(`${inPrompt}What is the reference code? Reply with only the code.`),
  ];
}
