import { asObject, isError, isObject, parseJson, type Tool } from "../../../core/index.ts";
import { freshWords, weighTools } from "../../../guard/index.ts";
import { headerOf } from "../../../http/index.ts";
import { judgeReply } from "../../../judge/index.ts";
import { type Answer, ignoreRefusal } from "../answer.ts";
import {
  type Challenge,
  compareWithControl,
  type Defect,
  failed,
  freshCode,
  type ProbeOutcome,
  passed,
  TRIES,
  user,
} from "../challenge.ts";
import type { HopClient, Question } from "../hop-client.ts";
import { probeDelivery, type RequestPart } from "./delivery.ts";

const DEFECT_RULES = ["error-in-success", "broken-stream", "finish-mismatch", "tool-markup-leak"];
const STREAMED_WHOLE = "A streamed call came whole, with the fresh value in its arguments.";

const TOOLS: RequestPart = {
  name: "the tools",
  rule: "tools-dropped",
  fix: "Fix the proxy or chat template, so that `tools` go in and calls come out.",
  success: "The model called a tool whose name only the request's tools held.",
  needsCall: true,
  challenge: callChallenge({}),
  weigh: (count) => weighTools((prompt, tools) => count({ turns: [user(prompt)], tools })),
};

export async function probeTools(client: HopClient): Promise<ProbeOutcome> {
  const outcome = await probeDelivery(client, TOOLS);
  if (!outcome.hasArrived) return outcome;
  // They arrive under automatic choice, so forcing a call only tests the way back.
  const forced = await client.ask({ ...orderQuestion(), toolChoice: "required" }).catch(ignoreRefusal);
  if (!forced || !hasCall(forced)) return outcome;
  return { ...outcome, ...passed("Token counts show that the tools arrive, and a forced call comes back.") };
}

export async function probeStream(client: HopClient): Promise<ProbeOutcome> {
  const challenge = callChallenge({ stream: true }, true);
  const outcome = await probeDelivery(client, {
    ...TOOLS,
    name: "the tools of a streamed request",
    fix: "Fix the proxy's streaming path, or turn streaming off.",
    success: STREAMED_WHOLE,
    challenge,
    weigh: (count) => weighTools((prompt, tools) => count({ turns: [user(prompt)], tools, stream: true })),
  });
  const { answer } = outcome;
  if (outcome.verdict !== "inconclusive" || !answer) return outcome;

  // A model does not know whether it is streamed, so the same request without a stream is a fair control.
  const whole = callChallenge({}, true);
  const result = await compareWithControl(
    () => challenge(client),
    () => whole(client),
    TRIES,
  );
  if (result === "works") return passed(STREAMED_WHOLE);
  const streamed = client.called.find(({ request }) => request.stream);
  if (result === "broken") {
    const message = `The same request gets a sound call without a stream, and ${streamed ? "one with damaged arguments" : "none"} in a stream. Fix the proxy's streaming path, or turn streaming off.`;
    return failed({ rule: "broken-stream", message }, streamed ?? answer);
  }
  if (!streamed || !hasCall(streamed)) return outcome;
  return { ...outcome, ...passed("A streamed call came as valid JSON. The model miscopies values, streamed or not.") };
}

export function freshTool(parameter: string): Tool {
  return {
    name: ["find", parameter, ...freshWords(2)].join("_"),
    description: `Looks up the ${parameter} with this id.`,
    parameters: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
  };
}

/** The prompt does not name the tool, so a call to it shows that it arrived. */
export function orderQuestion(id = freshCode()): Question {
  return {
    turns: [user(`Use your tool to look up order ${id}, and tell me its status.`)],
    tools: [freshTool("order")],
  };
}

/** Whether the answer calls a tool that was offered, with arguments that parse. */
export function hasCall({ request, reply }: Answer): boolean {
  const isOffered = (name: string): boolean => request.tools?.some((tool) => tool.name === name) ?? false;
  return reply.calls.some((call) => isOffered(call.name) && isObject(parseJson(call.arguments)));
}

function callChallenge(way: Partial<Question>, mustHoldValue = false): Challenge {
  return async (client) => {
    const id = freshCode();
    const answer = await client.ask({ ...orderQuestion(id), ...way });
    const defect = defectIn(answer);
    const holdsValue = answer.reply.calls.some((call) =>
      Object.values(asObject(parseJson(call.arguments))).includes(id),
    );
    return !defect && hasCall(answer) && (holdsValue || !mustHoldValue) ? undefined : { answer, defect };
  };
}

export function defectIn({ request, reply, headers }: Answer): Defect | undefined {
  if (request.stream && !reply.finish && headerOf(headers, "content-type")?.startsWith("application/json")) {
    const message = "A request for a stream got plain JSON, in which SDKs find no events. Make the hop stream.";
    return { rule: "broken-stream", message };
  }
  // A weak model may copy the markup of its template's example. Only a call to our tool should have been parsed.
  const isOurs = reply.calls.length === 0 && request.tools?.some(({ name }) => reply.text.includes(name));
  const finding = judgeReply({ request, reply }, {}).findings.find(
    (each) => isError(each) && DEFECT_RULES.includes(each.rule) && (each.rule !== "tool-markup-leak" || isOurs),
  );
  return finding && { rule: finding.rule, message: finding.message };
}
