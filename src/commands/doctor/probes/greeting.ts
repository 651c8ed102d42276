import { NO_MODEL } from "../../../guard/index.ts";
import { isSuccess } from "../../../http/index.ts";
import { errorInSuccess, hasSubstance } from "../../../judge/index.ts";
import { APIS, type Api, dialectAt } from "../../../wire/index.ts";
import { type Answer, errorTextOf, ignoreNoReply, NoReply } from "../answer.ts";
import {
  type Challenge,
  echoTurns,
  failed,
  freshCode,
  mentions,
  type ProbeOutcome,
  passed,
  skipped,
} from "../challenge.ts";
import type { HopClient, Question } from "../hop-client.ts";
import type { Hop } from "../http.ts";
import { noMessages } from "./errors.ts";

interface Greeting {
  reach: ProbeOutcome;
  model: ProbeOutcome;
}

/** The greeting in one dialect. The higher its `rank`, the likelier it is that the hop speaks that dialect. */
interface RankedGreeting extends Greeting {
  rank: number;
}

const [NO_SUCH_PATH, UNCLEAR, CLEAR] = [0, 1, 2];
const NOT_ASKED = skipped("The hop gave no reply.");
const PASS_ERRORS_ON = "Make the hop pass errors on with their status, and then look for the error behind it.";

/** Finds the hop's dialect, leaves `client` set to it, and tells whether the hop and its model answer. */
export async function greet(client: HopClient): Promise<Greeting> {
  const greetings: (RankedGreeting & { api: Api })[] = [];
  for (const api of likelyApis(client.hop)) {
    client.api = api;
    const greeting = await greetOnce(client);
    if (greeting.rank === CLEAR) return greeting;
    greetings.push({ ...greeting, api });
  }
  const best = greetings.reduce((a, b) => (b.rank > a.rank ? b : a));
  client.api = best.api;
  return best;
}

function likelyApis({ url, api }: Hop): Api[] {
  const certain = api ?? dialectAt(url.pathname)?.api;
  if (certain) return [certain];
  const where = url.hostname + url.pathname.replace(/\/+$/, "");
  // These hosts accept the Chat API too, but their users' clients speak the native one.
  const hints: [RegExp, Api][] = [
    [/^api\.anthropic\.com|\/anthropic(?:\/v1)?$/, "anthropic-messages"],
    [/^generativelanguage\.googleapis\.com(?:\/v1\w*)?$/, "gemini"],
    [/\/locations\/[^/]+$/, "vertex-anthropic"],
    [/\bbedrock-runtime\b[^/]*$/, "bedrock-converse"],
  ];
  return [...new Set([...hints.filter(([hint]) => hint.test(where)).map(([, hinted]) => hinted), ...APIS])];
}

async function greetOnce(client: HopClient, isLastTry = false): Promise<RankedGreeting> {
  const code = freshCode();
  const answer = await client.ask({ turns: echoTurns(code) }).catch((error) => {
    if (error instanceof NoReply) return error;
    throw error;
  });
  // A failed greeting skips every other probe, so an error that may be transient gets a second try.
  const mayPass = answer instanceof NoReply ? answer.isCrash : hidesError(answer);
  if (mayPass && !isLastTry) return greetOnce(client, true);
  if (!(answer instanceof NoReply)) return judgeSuccess(answer, client, code);
  if (answer.answer) return judgeError(answer.answer, client.hop);
  const message = /wrong version number/i.test(answer.message)
    ? "The hop does not speak TLS. Begin its URL with http://."
    : `The hop does not answer: ${answer.message}. Check that it is running, and its address.`;
  const reach: ProbeOutcome = {
    verdict: "fail",
    rule: "upstream-unreachable",
    message,
    unanswered: answer.sent,
  };
  return { reach, model: NOT_ASKED, rank: CLEAR };
}

function hidesError({ request, reply }: Answer): boolean {
  return errorInSuccess.check({ request, reply }, {}).length > 0;
}

async function judgeSuccess(answer: Answer, client: HopClient, code: string): Promise<RankedGreeting> {
  const { reply, sent, text } = answer;
  if (/^\s*</.test(text) || !(reply.error || reply.finish || hasSubstance(reply))) return noSuchPath(answer);
  if (hidesError(answer)) {
    const message = `A plain request got an error or a stock apology under status 200. ${PASS_ERRORS_ON}`;
    return { reach: failed({ rule: "error-in-success", message }, answer), model: NOT_ASKED, rank: UNCLEAR };
  }
  if (!mentions(reply, code) && (await isCanned(answer, client))) {
    return { reach: suspectedCanned(answer), model: NOT_ASKED, rank: CLEAR };
  }
  return { reach: passed(`It answers in ${sent.api}.`), model: passed("The model's name is accepted."), rank: CLEAR };
}

/** Whether every request gets the same text, as from a proxy that hides an outage behind a canned reply. */
async function isCanned({ reply }: Answer, client: HopClient): Promise<boolean> {
  const getsSame = async (change: Partial<Question>): Promise<boolean> => {
    const other = await client.askOnce({ turns: echoTurns(), ...change }).catch(ignoreNoReply);
    return other !== undefined && isSuccess(other.status) && other.reply.text === reply.text;
  };
  return !reply.inputTokens && !reply.outputTokens && (await getsSame({})) && getsSame(noMessages(client.api));
}

/** A mock model gives canned replies too, so this fails only if a hop further in is down or answers differently. */
function suspectedCanned(answer: Answer): ProbeOutcome {
  const seen =
    "Every request gets the same words under status 200, even one with no messages, and no tokens are counted.";
  const challenge: Challenge = async (client) => {
    const other = await client.ask({ turns: echoTurns() });
    return other.reply.text === answer.reply.text ? { answer: other } : undefined;
  };
  return {
    verdict: "inconclusive",
    message: `${seen} Look in the hop's log: this may be its cover for an error.`,
    answer,
    suspicion: { challenge, misses: 2, rule: "error-in-success", message: `${seen} ${PASS_ERRORS_ON}` },
  };
}

function judgeError(answer: Answer, hop: Hop): RankedGreeting {
  const { status, sent } = answer;
  const unreachable = (rule: string, message: string, rank: number): RankedGreeting => {
    return { reach: failed({ rule, message }, answer), model: NOT_ASKED, rank };
  };
  // A page for an unknown path quotes the path, and Gemini's holds the model's name.
  const errorText = errorTextOf(answer).replaceAll(sent.url.pathname, "");
  const namesModel = status === 404 && /\bmodel\b/i.test(errorText) && errorText.includes(hop.model);
  if (namesModel || NO_MODEL.test(errorText)) {
    const message = `The model is unknown or not allowed here (status ${status}). Check its name, and the hop's list of aliases.`;
    const model = failed({ rule: "unknown-model", message }, answer);
    return { reach: passed(`It answers in ${sent.api}.`), model, rank: CLEAR };
  }
  if (status === 401 || status === 403 || /api[ _-]?key/i.test(errorText)) {
    const advice = hop.key
      ? "Check this hop's key, and the one that it uses itself."
      : "It was given no key: name one with --key-env, or with `key` in the config.";
    return unreachable("key-refused", `Access is refused with status ${status}. ${advice}`, UNCLEAR);
  }
  if (status === 429) {
    const message = "The hop answers with status 429. Wait, or check the quota.";
    return { reach: { verdict: "inconclusive", message, answer }, model: NOT_ASKED, rank: CLEAR };
  }
  if ([404, 405].includes(status)) return noSuchPath(answer);
  const advice = status < 400 ? "Redirects are not followed, so give the final URL." : "Look in its log.";
  const message = `A plain request got status ${status}. ${advice}`;
  return unreachable("request-refused", message, status >= 500 ? CLEAR : UNCLEAR);
}

function noSuchPath(answer: Answer): RankedGreeting {
  const message = `No model API answers at this URL (status ${answer.status}). Check the model's name, or give the endpoint's whole URL.`;
  return { reach: failed({ rule: "upstream-unreachable", message }, answer), model: NOT_ASKED, rank: NO_SUCH_PATH };
}
