import { type Api, isBlank, type JsonPath } from "../../../core/index.ts";
import { headerOf, isSuccess } from "../../../http/index.ts";
import { readsAsError } from "../../../judge/index.ts";
import type { Edit } from "../../../wire/index.ts";
import { type Answer, unlessCut } from "../answer.ts";
import type { Line, Question } from "../line.ts";
import { contest, echoTurns, failed, freshCode, mentions, type Outcome, passed } from "../trial.ts";

interface Provocation {
  name: string;
  change: Partial<Question>;
}

/** An answer to a request to repeat `code`. */
interface Echo {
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
function provocations(api: Api): Provocation[] {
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

export async function probeErrors(line: Line): Promise<Outcome> {
  const loud: string[] = [];
  for (const { name, change } of provocations(line.api)) {
    for (const stream of [false, true]) {
      const provoke = (): Promise<Echo | undefined> => provoked(line, { ...change, stream });
      const echo = await provoke();
      if (echo && (await isCover(line, echo, provoke))) {
        const message = `A ${stream ? "streamed " : ""}request with ${name} got status ${echo.answer.status}, and no answer by the model. Make the hop pass errors on with their status, or no retry, fallback or alert will fire.`;
        return failed({ rule: "error-in-success", message }, echo.answer);
      }
      // What was overlooked once would be in a stream too.
      if (echo) break;
      if (!stream) loud.push(name);
    }
  }
  if (loud.length > 0) return passed(`A real error comes back for ${new Intl.ListFormat("en").format(loud)}.`);
  return { verdict: "inconclusive", message: "No error could be provoked: the hop answers even invalid requests." };
}

/** `undefined` for an error that a client would notice. */
async function provoked(line: Line, change: Partial<Question>): Promise<Echo | undefined> {
  const code = freshCode();
  const answer = await line.askOnce({ turns: echoTurns(code), ...change }).catch(unlessCut);
  if (!answer || !isSuccess(answer.status)) return undefined;
  // SDKs raise on an error event in a stream, but not on a JSON body in its place.
  const isStream = /event-stream|ndjson/.test(headerOf(answer.headers, "content-type") ?? "");
  if (change.stream && isStream && answer.reply.error) return undefined;
  return { answer, code, hasCode: mentions(answer.reply, code) };
}

/** Tells a proxy's cover from a model's answer, which is right where a server overlooks the mistake. */
async function isCover(line: Line, echo: Echo, provoke: () => Promise<Echo | undefined>): Promise<boolean> {
  const { request, reply } = echo.answer;
  if (reply.error) return true;
  if (echo.hasCode) return false;

  const valid = async (): Promise<Echo> => {
    const code = freshCode();
    const answer = await line.ask({ turns: echoTurns(code), stream: request.stream });
    return { answer, code, hasCode: mentions(answer.reply, code) };
  };
  const control = await valid();
  const usual = control.answer.reply;
  const looksLikeCover = ({ reply: seen }: Answer): boolean =>
    (readsAsError(seen.text) && !readsAsError(usual.text)) ||
    (!seen.inputTokens && !seen.outputTokens && Boolean(usual.inputTokens)) ||
    (isBlank(seen.text + seen.reasoning) && !seen.finish && Boolean(usual.finish));
  // A second time, since a weak model may apologise by chance.
  const again = await provoke();
  if (!again || again.hasCode) return false;
  if (looksLikeCover(echo.answer) && looksLikeCover(again.answer)) return true;
  if (!echo.answer.sent.body.includes(echo.code)) return false;

  // Of a model that cannot repeat a code, all that shows is that its words are not the cover's.
  const missed = (seen: Echo | undefined): boolean =>
    control.hasCode ? seen?.hasCode === false : seen?.answer.reply.text === reply.text;
  if (!missed(again) || missed(control)) return false;
  const result = await contest(
    async () => missed(await provoke()),
    async () => missed(await valid()),
    2,
  );
  return result === "lost";
}
