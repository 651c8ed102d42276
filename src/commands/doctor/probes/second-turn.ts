import { asObject, parseJson, type Reply, type Tool, type ToolCall, type Turn } from "../../../core/index.ts";
import { weigh, weighTools } from "../../../guard/index.ts";
import { DIALECTS } from "../../../wire/index.ts";
import { type Answer, ignoreRefusal } from "../answer.ts";
import { freshCode, mentions, type ProbeOutcome, user } from "../challenge.ts";
import type { HopClient, Question } from "../hop-client.ts";
import { FEWEST_TOKENS, probeDelivery } from "./delivery.ts";
import { defectIn, freshTool, hasCall, orderQuestion } from "./tools.ts";

interface Additions {
  inPrompt?: string;
  moreTools?: Tool[];
}

/** A first turn that ended in a call, ready to be continued with the call's result. */
type History = (result: string, additions?: Additions) => Question;

const NO_HISTORY: ProbeOutcome = {
  verdict: "inconclusive",
  message: "The model made no call to continue from, and the hop refuses a made-up one.",
};

export async function probeToolResult(client: HopClient): Promise<ProbeOutcome> {
  const history = await client.once(findHistory);
  if (!history) return NO_HISTORY;
  const status = (code: string, more = ""): string => `The status code of the order is ${code}. ${more}`.trim();
  return probeDelivery(client, {
    name: "the tool's result",
    rule: "tool-result-lost",
    fix: "Fix the proxy or chat template that drops or empties tool results.",
    success: "The model repeated a code from a tool's result.",
    async challenge(to) {
      const code = freshCode();
      const answer = await to.ask(((await to.once(findHistory)) ?? history)(status(code)));
      return mentions(answer.reply, code) ? undefined : { answer };
    },
    weigh: (count) => weigh((inPart, inPrompt) => count(history(status(freshCode(), inPart), { inPrompt }))),
  });
}

export async function probeSecondTurn(client: HopClient): Promise<ProbeOutcome> {
  const history = await client.once(findHistory);
  if (!history) return NO_HISTORY;
  const shipped = (): string => `It left as parcel ${freshCode()}. Use your other tool to look up the parcel's status.`;
  return probeDelivery(client, {
    name: "the tools after a tool's result",
    rule: "tools-dropped",
    fix: "Send the tools on every call, also on the one that carries a result.",
    success: "The model still had its tools after a tool's result.",
    async challenge(to) {
      const tool = freshTool("parcel");
      const answer = await to.ask(((await to.once(findHistory)) ?? history)(shipped(), { moreTools: [tool] }));
      const defect = defectIn(answer);
      return !defect && (hasCall(answer) || mentions(answer.reply, tool.name)) ? undefined : { answer, defect };
    },
    weigh: (count) =>
      weighTools((prompt, moreTools) => count(history(shipped(), { inPrompt: `${prompt} `, moreTools }))),
  });
}

/** Prefers a real turn of the model, sent back verbatim, since providers refuse a call without its signed blocks. */
async function findHistory(client: HopClient): Promise<History | undefined> {
  const isUsable = (answer: Answer): boolean => !answer.request.stream && hasCall(answer);
  const first = client.called.find(isUsable) ?? (await client.ask(orderQuestion()).catch(ignoreRefusal));
  const accepted = async (history: History): Promise<History | undefined> =>
    (await client.ask({ ...history("Sent."), maxTokens: FEWEST_TOKENS }).catch(ignoreRefusal)) && history;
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
