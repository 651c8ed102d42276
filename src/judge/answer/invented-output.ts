import type { Evidence, ModelRequest } from "../../core/index.ts";
import { unsupportedSpecifics } from "../evidence/unsupported.ts";
import { purposeOf } from "../steps/purpose.ts";

interface InventedOutput {
  evidence: Evidence;
  /** The reply goes on to answer from it. Otherwise a framework may still run the action and drop the rest. */
  answered: boolean;
}

const ACTION = /^[ *]{0,4}Action ?\d{0,2}\*{0,2}:[ *`]{0,4}([\w.-]{2,64})/m;
const OBSERVATION = /^[ *]{0,4}Observation ?\d{0,2}\*{0,2}:\*{0,2}\s{0,4}(\S.{0,300})/m;
const ANSWER = /^[ *]{0,4}(?:Final )?Answer\*{0,2}:|\bFinish\[/m;

/** In the ReAct format the framework writes each Observation. One in the reply is a result that no tool gave. */
export function writtenObservation(text: string, request: ModelRequest): InventedOutput | undefined {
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

const SESSION = /^```\w{0,12}\n(\$ .{1,300}\n(?!\$ |```)[^`]{1,3000})```/m;
const AS_EXAMPLE = /example|e\.g|should|would|might|will (?:see|show|print)|like this|something like|you can|sample/i;

/** A command and its output from a model that has a shell and never called it, with an answer built on the output. */
export function writtenSession(text: string, { turns, tools = [] }: ModelRequest): InventedOutput | undefined {
  const session = text.includes("\n$ ") ? SESSION.exec(text) : null;
  if (!session || !tools.some(({ name }) => purposeOf(name).kind === "shell")) return undefined;
  const [block, printed = ""] = session;
  const end = session.index + block.length;
  const after = text.slice(end);
  if (AS_EXAMPLE.test(text.slice(0, session.index) + after)) return undefined;
  const countNew = (sources: { text: string }[]): number => unsupportedSpecifics(after, sources).length;
  if (countNew([...turns, { text: printed }]) === countNew(turns)) return undefined;
  return { evidence: { text: block, start: session.index, end }, answered: true };
}
