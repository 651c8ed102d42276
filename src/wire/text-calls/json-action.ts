import { isObject, matchFrom, type ToolCall } from "../../core/index.ts";
import { argumentsOf, textOf } from "../content.ts";
import { callOf, type Found, leadingObject, type TextProtocol, trimmed, until } from "./protocol.ts";
import { namesIn, OBSERVATION, react } from "./react.ts";

// ReAct with each action as JSON, as in LangChain's structured chat agent.

const ANSWER = "Final Answer";
const OPENING = /\{\s{0,40}"action": ?"/g;
const LISTED = /"Final Answer" or (.{1,4000})|"action" field are: (.{1,4000})/;

export const jsonAction: TextProtocol = {
  isTaught: (prompt) => prompt.includes('"action_input"') && prompt.includes("Observation"),
  answerOpening: /Final Answer/,
  toolsIn: (prompt) => namesIn(LISTED.exec(prompt)?.slice(1).join("") ?? ""),

  read(text, offer) {
    const start = matchFrom(text, OPENING, 0)?.index;
    const { action, action_input: input } = (start !== undefined && leadingObject(text.slice(start))) || {};
    if (typeof action !== "string") return react.read(text, offer);
    if (action !== ANSWER) return { text: "", calls: [actionCall(action, input)] };
    const end = typeof input === "string" ? /"\s*\}[\s`]*$/.exec(text.slice(-200))?.[0].length : undefined;
    return {
      text: textOf(input),
      calls: [],
      isFinal: true,
      room: end ? { fromEnd: end, within: ["json"] } : undefined,
    };
  },

  resultsIn: () => undefined,

  stepsIn(text) {
    const found: Found[] = [];
    let opening = matchFrom(text, OPENING, 0);
    const from = opening?.index ?? 0;
    while (opening && text.includes(OBSERVATION, opening.index)) {
      const start = text.indexOf(OBSERVATION, opening.index) + OBSERVATION.length;
      const end = until(text, "\nThought:", start);
      const { action, action_input: input } = leadingObject(text.slice(opening.index, start)) ?? {};
      if (typeof action === "string") found.push({ call: actionCall(action, input), ...trimmed(text, start, end) });
      opening = matchFrom(text, OPENING, end);
    }
    return found.length > 0 ? { from, found } : undefined;
  },

  write({ text, calls: [call] }, offer) {
    // The older chat agent has JSON only for its calls.
    if (!call && offer.prompt.includes(`${ANSWER}:`)) return react.write({ text, calls: [] }, offer);
    const blob = { action: call?.name ?? ANSWER, action_input: call ? argumentsOf(call) : text };
    return `Action:\n\`\`\`\n${JSON.stringify(blob)}\n\`\`\``;
  },
};

function actionCall(name: string, input: unknown): ToolCall {
  return callOf(name, isObject(input) ? input : { input }, true);
}
