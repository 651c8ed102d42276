import { asString, matchesOf, matchFrom, parseJson, type Tool, type ToolCall } from "../../core/index.ts";
import { argumentsOf } from "../content.ts";
import {
  AT_END,
  callOf,
  type Found,
  isExample,
  leadingObject,
  type Offer,
  type TextProtocol,
  trimmed,
  until,
} from "./protocol.ts";

// ReAct, as LlamaIndex, LangChain's classic agents and CrewAI write it.

const ACTION = /^[ *]{0,4}Action\*{0,2}:[ *`]{0,4}(\S.{0,80})\n{1,3}[ *]{0,4}Action Input\*{0,2}:\*{0,2}/gm;
const ANSWER = /^[ *]{0,4}(?:Final )?Answer\*{0,2}:\*{0,2}\s*|\bFinal Answer:\s*/m;
export const OBSERVATION = "\nObservation:";
/** CrewAI repeats its instructions after some results. */
const RESULT_END = /\nThought:|\nAction: .{1,80}\nAction Input:|\nYou ONLY have access to/g;
const DESCRIBED = /^(?:> )?Tool Name: (.{1,80})$/m;
const LISTED = /\b(?:one of|one name of) \[([^\]\n]{1,4000})\]/;

export const react: TextProtocol = {
  isTaught: (prompt) => prompt.includes("Action Input") && prompt.includes("Observation"),
  toolsIn,
  answerOpening: /Answer:[\s*]{0,9}[[{`]/,

  read(text, offer) {
    const action = matchFrom(text, ACTION, 0);
    const answer = ANSWER.exec(text);
    if (action && action.index < (answer?.index ?? Infinity)) {
      // A model that goes on to answer has written its own observation. The rules read that as it stands.
      if (answer || isExample(text, action.index)) return undefined;
      const call = callAt(text, action, until(text, OBSERVATION, action.index), offer);
      return call && { text: "", calls: [call] };
    }
    const followsThought = answer && (answer.index === 0 || /^\W*Thought|Final/.test(text.slice(0, 20) + answer[0]));
    if (!followsThought || isExample(text, answer.index)) return undefined;
    return { text: text.slice(answer.index + answer[0].length), calls: [], isFinal: true, room: AT_END };
  },

  resultsIn(text, { calls: [call] }) {
    const [lead] = /^\s*Observation:/.exec(text) ?? [];
    return call && lead ? [{ call, ...trimmed(text, lead.length, text.length) }] : undefined;
  },

  stepsIn(text, offer) {
    const found: Found[] = [];
    let from: number | undefined;
    for (let action = matchFrom(text, ACTION, 0); action; ) {
      const observation = text.indexOf(OBSERVATION, action.index);
      if (observation === -1) break;
      const start = observation + OBSERVATION.length;
      const end = matchFrom(text, RESULT_END, start)?.index ?? text.length;
      const call = callAt(text, action, observation, offer);
      if (call) found.push({ call, ...trimmed(text, start, end) });
      if (call) from ??= action.index;
      action = matchFrom(text, ACTION, end);
    }
    const rest = text.slice(found.at(-1)?.end).trimStart();
    return from === undefined || (rest.startsWith("Thought:") && ANSWER.test(rest)) ? undefined : { from, found };
  },

  write({ text, calls: [call] }, { prompt }) {
    if (!call) return `Thought: I can answer.\n${prompt.includes("Final Answer") ? "Final " : ""}Answer: ${text}`;
    // LangChain's first ReAct agent hands its tool the input as it is written.
    const [only, ...others] = Object.values(argumentsOf(call));
    const bare = /json/i.test(prompt) || others.length > 0 ? undefined : asString(only);
    return `Thought: I need a tool.\nAction: ${call.name}\nAction Input: ${bare ?? call.arguments}`;
  },
};

function toolsIn(prompt: string): Tool[] {
  const [, ...parts] = prompt.split(DESCRIBED);
  const described = parts.flatMap((name, at): Tool[] => {
    const about = at % 2 === 0 ? parts[at + 1] : undefined;
    if (about === undefined) return [];
    const schema = leadingObject(about.split(/^Tool Arg(?:ument)?s: /m)[1] ?? "");
    const description = /^Tool Description: (.*)/m.exec(about)?.[1];
    return [{ name: name.trim(), description, parameters: schema?.properties ? schema : undefined }];
  });
  return described.length > 0 ? described : namesIn(LISTED.exec(prompt)?.[1] ?? "");
}

export function namesIn(list: string): Tool[] {
  return Array.from(matchesOf(list, /[^,\s][^,]*/g), ([name]) => ({ name: name.trim() }));
}

function callAt(text: string, action: RegExpExecArray, end: number, { prompt, tools }: Offer): ToolCall | undefined {
  const name = (action[1] ?? "").replace(/[*`]/g, "").trim();
  // "Action: the action to take" is the prompt's own example.
  const isTool = /^[\w.-]+$/.test(name)
    ? tools.length > 0 || prompt.includes(name)
    : tools.some((t) => t.name === name);
  if (!isTool || /^(?:none|n\/a)$/i.test(name)) return undefined;
  const input = text.slice(action.index + action[0].length, end).trim();
  const args = leadingObject(input.replace(/^```(?:json)?\s*/, ""));
  return args ? callOf(name, args) : callOf(name, { input: asString(parseJson(input)) ?? input }, true);
}
