import type { JsonObject, ModelRequest, Reply, TextCalls, Turn } from "../../core/index.ts";
import { agentLog, hasAgentLog } from "./agent-log.ts";
import { codeAgent } from "./code-agent.ts";
import { hermes } from "./hermes.ts";
import { jsonAction } from "./json-action.ts";
import { type Locate, locator } from "./places.ts";
import type { Found, Offer, TextHistory, TextProtocol } from "./protocol.ts";
import { react } from "./react.ts";
import { xml } from "./xml.ts";

// Some frameworks describe their tools in the prompt, and have the model write its calls as text. Here such a
// conversation becomes the turns that native calls would have made, and a reply of ours becomes such text.

const PROTOCOLS: Record<TextCalls, TextProtocol> = { xml, code: codeAgent, hermes, "json-action": jsonAction, react };
const NAMES = Object.keys(PROTOCOLS) as TextCalls[];

/**
 * Any other request comes back as it is. With `body`, results get their places in it. `sources` is given, for each
 * assistant turn that comes out, the number of the assistant turn that it came from or after.
 */
export function liftRequest(request: ModelRequest, body: JsonObject = {}, sources: number[] = []): ModelRequest {
  const { turns, tools: native } = request;
  if (turns.some((turn) => turn.role === "assistant" && turn.calls.length > 0)) return request;
  const textCalls = native?.length ? undefined : protocolOf(turns);
  if (!textCalls && !hasAgentLog(request)) return request;
  const protocol = textCalls && PROTOCOLS[textCalls];
  const offer = offerOf(request);
  if (protocol) offer.tools = protocol.toolsIn(offer.prompt);
  const lifted = liftTurns(turns, protocol ?? agentLog, offer, locator(body, turns), sources);
  return { ...request, turns: lifted, tools: offer.tools.length > 0 ? offer.tools : undefined, textCalls };
}

/** The calls or the final answer in a reply's text. */
export function liftReply(request: ModelRequest, reply: Reply): Reply {
  const protocol = request.textCalls && reply.calls.length === 0 ? PROTOCOLS[request.textCalls] : undefined;
  const said = protocol?.read(reply.text, offerOf(request));
  if (!said) return reply;
  const { text, calls, isFinal, room } = said;
  const finish = reply.finish === "stop" && calls.length > 0 ? "calls" : reply.finish;
  return { ...reply, text, calls, finish, written: { text: reply.text, isFinal, room } };
}

/** A reply as the request's framework wants it written. Text that is in the protocol already stays as it is. */
export function inProtocol(request: ModelRequest, reply: Reply): Reply {
  if (!request.textCalls || (reply.calls.length === 0 && (!reply.text || liftReply(request, reply) !== reply)))
    return reply;
  const text = PROTOCOLS[request.textCalls].write(reply, offerOf(request));
  return { ...reply, text, calls: [], finish: reply.finish === "calls" ? "stop" : reply.finish, written: undefined };
}

/** Says of a streamed reply, piece by piece, whether an answer has opened that must stay open for a notice. */
export function answerWatch(request: ModelRequest): ((reply: Reply, added: string) => boolean)[] {
  const { textCalls } = request;
  const opening = textCalls && PROTOCOLS[textCalls].answerOpening;
  if (!opening) return [];
  let recent = "";
  let isOpen = false;
  return [
    (_reply, added) => {
      recent = recent.slice(-40) + added;
      isOpen ||= opening.test(recent);
      return isOpen;
    },
  ];
}

/** Only the application can teach a protocol. A user's message that shows one is a question about it. */
function protocolOf(turns: Turn[]): TextCalls | undefined {
  const first = turns.findIndex(({ role }) => role !== "system");
  const system = turns.slice(0, first === -1 ? undefined : first);
  const taught = NAMES.find((name) => system.some(({ text }) => PROTOCOLS[name].isTaught(text)));
  // A template for a model that completes text is one message, which breaks off where the model goes on.
  const template = turns[first]?.text ?? "";
  return taught ?? (awaitsThought(template) && react.isTaught(template) ? "react" : undefined);
}

function awaitsThought(text: string): boolean {
  return text.slice(-20).trimEnd().endsWith("\nThought:");
}

function offerOf({ turns, tools = [], wantsJson }: ModelRequest): Offer {
  const first = turns.findIndex(({ role }) => role !== "system");
  const opening = turns.slice(0, first === -1 ? undefined : Math.max(first, 1));
  const isTemplate = first > 0 && !opening.some(({ text }) => NAMES.some((name) => PROTOCOLS[name].isTaught(text)));
  const prompt = [...opening, ...(isTemplate ? turns.slice(first, first + 1) : [])].map(({ text }) => text).join("\n");
  return { prompt, tools, wantsJson };
}

function liftTurns(turns: Turn[], history: TextHistory, offer: Offer, locate: Locate, sources: number[]): Turn[] {
  let source = -1;
  const lifted: Turn[] = [];
  let before: Parameters<TextHistory["resultsIn"]>[1] | undefined;
  const addResult = (turn: Turn, { start, end, call, ...marks }: Found): void => {
    const text = turn.text.slice(start, end);
    const hasMedia = turn.role !== "assistant" && turn.hasMedia;
    if (!call) return void lifted.push({ role: "system", text });
    // The code of a step is a call too, though its turn lists only the tools that the code called.
    if (history !== codeAgent && !before?.calls.includes(call))
      lifted.push({ role: "assistant", text: "", calls: [call], serverActions: [] });
    lifted.push({ role: "tool", tool: call.name, call, text, hasMedia, ...marks, ...locate(turn, { start, end }) });
  };

  for (const [at, turn] of turns.entries()) {
    const { role, text } = turn;
    const count = lifted.length;
    if (role === "assistant") source++;
    const mayHoldSteps = role === "assistant" ? !isAnswered(turns[at + 1]) : history !== react || awaitsThought(text);
    const steps = role !== "system" && mayHoldSteps ? history.stepsIn?.(text, offer) : undefined;
    const found = role === "assistant" || role === "system" || !before ? undefined : history.resultsIn(text, before);
    if (found) {
      for (const each of found) addResult(turn, each);
      if (found.length === 0) lifted.push({ role: "system", text });
      before &&= { ...before, calls: before.calls.slice(found.length) };
    } else if (steps) {
      if (role === "user") lifted.push(...openingOf({ ...turn, text: text.slice(0, steps.from) }));
      for (const each of steps.found) addResult(turn, each);
      before = undefined;
    } else if (role === "assistant") {
      const said = history.read(text, offer);
      lifted.push(
        said ? { ...turn, text: said.calls.length > 0 && said.isFinal ? "" : said.text, calls: said.calls } : turn,
      );
      before = { calls: [], ...said, text };
    } else if (role === "user" && turns[at - 1]?.role === "assistant" && lifted.at(-1)?.role === "tool") {
      // CrewAI follows each step with a reminder, which is no new request.
      lifted.splice(-1, 0, { ...turn, role: "system" });
    } else lifted.push(...(role === "user" && awaitsThought(text) ? openingOf(turn) : [turn]));
    for (const added of lifted.slice(count)) if (added.role === "assistant") sources.push(source);
  }
  return lifted;
}

/** The framework's own observation follows, so one in the model's message is the model's. */
function isAnswered(next?: Turn): boolean {
  return next?.role === "user" && next.text.startsWith("Observation:");
}

/** A template holds the instructions and the user's question in one message. */
function openingOf(turn: Turn): Turn[] {
  const question = react.isTaught(turn.text) ? turn.text.lastIndexOf("\nQuestion: ") : -1;
  if (question === -1) return [turn];
  const [asked = ""] = turn.text.slice(question + "\nQuestion: ".length).split("\nThought:", 1);
  return [
    { role: "system", text: turn.text.slice(0, question) },
    { ...turn, text: asked },
  ];
}
