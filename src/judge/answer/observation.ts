import type { ModelRequest } from "../../core/exchange.ts";
import type { Evidence } from "../../core/finding.ts";

export interface WrittenObservation {
  evidence: Evidence;
  /** The reply goes on to answer from it. Otherwise a framework may still run the action and drop the rest. */
  answered: boolean;
}

const ACTION = /^[ *]{0,4}Action ?\d{0,2}\*{0,2}:[ *`]{0,4}([\w.-]{2,64})/m;
const OBSERVATION = /^[ *]{0,4}Observation ?\d{0,2}\*{0,2}:\*{0,2}\s{0,4}(\S.{0,300})/m;
const ANSWER = /^[ *]{0,4}(?:Final )?Answer\*{0,2}:|\bFinish\[/m;

/** In the ReAct format the framework writes each Observation. One in the reply is a result that no tool gave. */
export function writtenObservation(text: string, request: ModelRequest): WrittenObservation | undefined {
  const action = text.includes("Observation") ? ACTION.exec(text) : null;
  const observation = action && OBSERVATION.exec(text.slice(action.index));
  if (!action || !observation) return undefined;
  const [, name = ""] = action;
  const [line, result = ""] = observation;
  const told = (words: string): boolean => request.turns.some((turn) => turn.text.includes(words));
  // An explanation of the format names a tool that the model was never given.
  const isTool = request.tools?.some((tool) => tool.name === name) || (told(name) && told("Observation"));
  const isPlaceholder = /^(?:[[(<]|\.\.\.|…|(?:a?wait|pending|none|n\/a)\w{0,3}\b)(?!["{\d])/i.test(result);
  if (!isTool || isPlaceholder || /^none$/i.test(name) || told(result.trim())) return undefined;
  const start = action.index + observation.index;
  const end = start + line.length;
  return { evidence: { text: line, start, end }, answered: ANSWER.test(text.slice(end)) };
}
