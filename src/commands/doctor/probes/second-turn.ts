import { asObject, parseJson, type Reply, type Tool, type ToolCall, type Turn } from "../../../core/index.ts";
import { weigh, weighTools } from "../../../guard/index.ts";
import { DIALECTS } from "../../../wire/index.ts";
import { type Answer, unlessRefused } from "../answer.ts";
import { examinePart, FEWEST_TOKENS } from "../arrival.ts";
import type { Line, Question } from "../line.ts";
import { freshCode, mentions, type Outcome, user } from "../trial.ts";
import { damageIn, freshTool, hasCall, orderQuestion } from "./tools.ts";

interface Additions {
  inPrompt?: string;
  moreTools?: Tool[];
}

/** A first turn that ended in a call, ready to be continued with the call's result. */
type History = (result: string, additions?: Additions) => Question;

const NO_HISTORY: Outcome = {
  verdict: "inconclusive",
  message: "The model made no call to continue from, and the hop refuses a made-up one.",
};

export async function probeToolResult(line: Line): Promise<Outcome> {
  const history = await historyOf(line);
  if (!history) return NO_HISTORY;
  const status = (code: string, more = ""): string => `The status code of the order is ${code}. ${more}`.trim();
  return examinePart(line, {
    name: "the tool's result",
    rule: "tool-result-lost",
    fix: "Fix the proxy or chat template that drops or empties tool results.",
    success: "The model repeated a code from a tool's result.",
    async trial(to) {
      const code = freshCode();
      const answer = await to.ask(((await historyOf(to)) ?? history)(status(code)));
      return mentions(answer.reply, code) ? undefined : { answer };
    },
    weigh: (count) => weigh((inPart, inPrompt) => count(history(status(freshCode(), inPart), { inPrompt }))),
  });
}

export async function probeSecondTurn(line: Line): Promise<Outcome> {
  const history = await historyOf(line);
  if (!history) return NO_HISTORY;
  const shipped = (): string => `It left as parcel ${freshCode()}. Use your other tool to look up the parcel's status.`;
  return examinePart(line, {
    name: "the tools after a tool's result",
    rule: "tools-dropped",
    fix: "Send the tools on every call, also on the one that carries a result.",
    success: "The model still had its tools after a tool's result.",
    async trial(to) {
      const tool = freshTool("parcel");
      const answer = await to.ask(((await historyOf(to)) ?? history)(shipped(), { moreTools: [tool] }));
      const defect = damageIn(answer);
      return !defect && (hasCall(answer) || mentions(answer.reply, tool.name)) ? undefined : { answer, defect };
    },
    weigh: (count) =>
      weighTools((prompt, moreTools) => count(history(shipped(), { inPrompt: `${prompt} `, moreTools }))),
  });
}

const histories = new WeakMap<Line, History | undefined>();

async function historyOf(line: Line): Promise<History | undefined> {
  if (!histories.has(line)) histories.set(line, await findHistory(line));
  return histories.get(line);
}

/** The model's own turn where there is one, as it was written: providers refuse a call without its signed blocks. */
async function findHistory(line: Line): Promise<History | undefined> {
  const isUsable = (answer: Answer): boolean => !answer.request.stream && hasCall(answer);
  const first = line.called.find(isUsable) ?? (await line.ask(orderQuestion()).catch(unlessRefused));
  const accepted = async (history: History): Promise<History | undefined> =>
    (await line.ask({ ...history("Sent."), maxTokens: FEWEST_TOKENS }).catch(unlessRefused)) && history;
  if (!first || !isUsable(first)) {
    const id = freshCode();
    const question = orderQuestion(id);
    // Mistral takes only ids of nine letters and digits.
    const call = { id: `c${freshCode()}`, name: question.tools?.[0]?.name ?? "", arguments: JSON.stringify({ id }) };
    return accepted(rewritten(question, [call]));
  }
  // Some servers refuse fields of their own replies. If the plain form is refused too, the probe will say so.
  return (await accepted(echoed(first))) ?? rewritten(first.request, first.reply.calls);
}

function echoed({ request, reply, sent, text }: Answer): History {
  const dialect = DIALECTS[sent.api];
  return (result, additions) => ({
    ...opening(request, additions),
    amend: [
      () => dialect.addReply(asObject(parseJson(text.trim()))),
      (body) => dialect.addTurns(body, resultsOf(reply.calls, result)),
    ],
  });
}

function rewritten(question: Question, calls: ToolCall[]): History {
  return (result, additions) => {
    const { turns, tools } = opening(question, additions);
    const turn: Turn = { role: "assistant", text: "", calls, serverActions: [] };
    return { turns: [...turns, turn, ...resultsOf(calls, result)], tools };
  };
}

function opening({ turns, tools = [] }: Question, { inPrompt = "", moreTools = [] }: Additions = {}): Question {
  return { turns: turns.map(({ text }) => user(inPrompt + text)), tools: [...moreTools, ...tools] };
}

function resultsOf(calls: Reply["calls"], text: string): Turn[] {
  return calls.map((call) => ({ role: "tool", text, call, tool: call.name }));
}
