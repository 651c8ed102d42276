import { isBlank, type JsonPath } from "../../../core/index.ts";
import { headerOf, isSuccess } from "../../../http/index.ts";
import { readsAsError } from "../../../judge/index.ts";
import type { Api, Edit } from "../../../wire/index.ts";
import { type Answer, ignoreCrash } from "../answer.ts";
import { compareWithControl, echoTurns, failed, freshCode, mentions, type ProbeOutcome, passed } from "../challenge.ts";
import type { HopClient, Question } from "../hop-client.ts";

interface InvalidRequest {
  name: string;
  change: Partial<Question>;
}

/** An answer to a request to repeat `code`. */
interface CodeAnswer {
  answer: Answer;
  code: string;
  hasCode: boolean;
}

const MESSAGES: Partial<Record<Api, string>> = { "openai-responses": "input", gemini: "contents" };
const SETTINGS: Partial<Record<Api, JsonPath>> = { "ollama-chat": ["options"], gemini: ["generationConfig"] };

function messagesPath(api: Api): JsonPath {
  return [MESSAGES[api] ?? "messages"];
}

/** Leaves a request with nothing that a model could answer. */
export function noMessages(api: Api): Partial<Question> {
  return edit({ op: "set", path: messagesPath(api), value: 1 });
}

function edit(made: Edit): Partial<Question> {
  return { amend: [() => [made]] };
}

/** Several, since a server may rightly overlook one, and a proxy may refuse one itself and hide the others. */
function invalidRequests(api: Api): InvalidRequest[] {
  const message = { role: "nobody", content: 1, parts: 1 };
  return [
    { name: "an unknown model", change: { model: `no-such-model-${freshCode().toLowerCase()}` } },
    {
      name: "an invalid temperature",
      change: edit({ op: "set", path: [...(SETTINGS[api] ?? []), "temperature"], value: "hot" }),
    },
    {
      name: "an invalid message",
      change: edit({ op: "extend", path: messagesPath(api), at: "start", value: [message] }),
    },
    { name: "no messages", change: noMessages(api) },
  ];
}

export async function probeErrors(client: HopClient): Promise<ProbeOutcome> {
  const loud: string[] = [];
  for (const { name, change } of invalidRequests(client.api)) {
    for (const stream of [false, true]) {
      const provoke = (): Promise<CodeAnswer | undefined> => provoked(client, { ...change, stream });
      const echo = await provoke();
      if (echo && (await isWrittenByProxy(client, echo, provoke))) {
        const message = `A ${stream ? "streamed " : ""}request with ${name} got status ${echo.answer.status}, and no answer by the model. Make the hop pass errors on with their status, or no retry, fallback or alert will fire.`;
        return failed({ rule: "error-in-success", message }, echo.answer);
      }
      // A server that overlooks the mistake would overlook it in a streamed request too.
      if (echo) break;
      if (!stream) loud.push(name);
    }
  }
  if (loud.length > 0) return passed(`A real error comes back for ${new Intl.ListFormat("en").format(loud)}.`);
  return { verdict: "inconclusive", message: "No error could be provoked: the hop answers even invalid requests." };
}

/** `undefined` for an error that a client would notice. */
async function provoked(client: HopClient, change: Partial<Question>): Promise<CodeAnswer | undefined> {
  const code = freshCode();
  const answer = await client.askOnce({ turns: echoTurns(code), ...change }).catch(ignoreCrash);
  if (!answer || !isSuccess(answer.status)) return undefined;
  // SDKs raise on an error event in a stream, but not on a JSON body in its place.
  const isStream = /event-stream|ndjson/.test(headerOf(answer.headers, "content-type") ?? "");
  if (change.stream && isStream && answer.reply.error) return undefined;
  return { answer, code, hasCode: mentions(answer.reply, code) };
}

/** Whether a proxy wrote this success. It may also be the model's own answer, if the server overlooked the mistake. */
async function isWrittenByProxy(
  client: HopClient,
  echo: CodeAnswer,
  provoke: () => Promise<CodeAnswer | undefined>,
): Promise<boolean> {
  const { request, reply } = echo.answer;
  if (reply.error) return true;
  if (echo.hasCode) return false;

  const valid = async (): Promise<CodeAnswer> => {
    const code = freshCode();
    const answer = await client.ask({ turns: echoTurns(code), stream: request.stream });
    return { answer, code, hasCode: mentions(answer.reply, code) };
  };
  const control = await valid();
  const usual = control.answer.reply;
  const looksCanned = ({ reply: seen }: Answer): boolean =>
    (readsAsError(seen.text) && !readsAsError(usual.text)) ||
    (!seen.inputTokens && !seen.outputTokens && Boolean(usual.inputTokens)) ||
    (isBlank(seen.text + seen.reasoning) && !seen.finish && Boolean(usual.finish));
  // A second time, since a weak model may apologise by chance.
  const again = await provoke();
  if (!again || again.hasCode) return false;
  if (looksCanned(echo.answer) && looksCanned(again.answer)) return true;
  if (!echo.answer.sent.body.includes(echo.code)) return false;

  // If the model cannot repeat a code, the only sign is that invalid requests always get the same text.
  const missed = (seen: CodeAnswer | undefined): boolean =>
    control.hasCode ? seen?.hasCode === false : seen?.answer.reply.text === reply.text;
  if (!missed(again) || missed(control)) return false;
  const result = await compareWithControl(
    async () => missed(await provoke()),
    async () => missed(await valid()),
    2,
  );
  return result === "broken";
}
