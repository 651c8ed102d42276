import { APIS, type Api } from "../../../core/index.ts";
import { isSuccess } from "../../../http/index.ts";
import { errorInSuccess, hasSubstance } from "../../../judge/index.ts";
import { dialectAt } from "../../../wire/index.ts";
import { type Answer, complaintOf, NoReply, unlessNoReply } from "../answer.ts";
import type { Line, Question } from "../line.ts";
import {
  echoTurns,
  failed,
  freshCode,
  mentions,
  type Outcome,
  passed,
  shownBy,
  skipped,
  type Trial,
} from "../trial.ts";
import type { Hop } from "../types.ts";
import { noMessages } from "./errors.ts";

interface Greeting {
  reach: Outcome;
  model: Outcome;
}

/** One dialect's attempt. The higher its `rank`, the more it says about the hop. */
interface Attempt extends Greeting {
  rank: number;
}

const [NO_SUCH_PATH, UNCLEAR, CLEAR] = [0, 1, 2];
const NO_MODEL =
  /\b(?:model|deployment)s?(?:\b|_).{0,160}(?:not[ _]found|not exist|not (?:a |an )?(?:available|configured|supported|allowed|valid)|no access)|(?:unknown|invalid|unsupported|no such|not allowed to access|have access to) (?:model|alias|deployment)/is;
const NOT_ASKED = skipped("The hop gave no reply.");
const PASS_ERRORS_ON = "Make the hop pass errors on with their status, and then look for the error behind it.";

/** Finds the hop's dialect, leaves `line` set to it, and tells whether the hop and its model answer. */
export async function greet(line: Line): Promise<Greeting> {
  const attempts: (Attempt & { api: Api })[] = [];
  for (const api of likelyApis(line.hop)) {
    line.api = api;
    const attempt = await greetOnce(line);
    if (attempt.rank === CLEAR) return attempt;
    attempts.push({ ...attempt, api });
  }
  const best = attempts.reduce((a, b) => (b.rank > a.rank ? b : a));
  line.api = best.api;
  return best;
}

function likelyApis({ url, api }: Hop): Api[] {
  const certain = api ?? dialectAt(url.pathname)?.api;
  if (certain) return [certain];
  const where = url.hostname + url.pathname.replace(/\/+$/, "");
  // These also speak the Chat API, but it is not what their users' clients speak.
  const hints: [RegExp, Api][] = [
    [/^api\.anthropic\.com|\/anthropic(?:\/v1)?$/, "anthropic-messages"],
    [/^generativelanguage\.googleapis\.com(?:\/v1\w*)?$/, "gemini"],
  ];
  return [...new Set([...hints.filter(([hint]) => hint.test(where)).map(([, hinted]) => hinted), ...APIS])];
}

async function greetOnce(line: Line, isLastTry = false): Promise<Attempt> {
  const code = freshCode();
  const answer = await line.ask({ turns: echoTurns(code) }).catch((error) => {
    if (error instanceof NoReply) return error;
    throw error;
  });
  // One bad moment of a hop, or of one behind it, must not end the examination.
  const mayPass = answer instanceof NoReply ? answer.isCrash : hidesError(answer);
  if (mayPass && !isLastTry) return greetOnce(line, true);
  if (!(answer instanceof NoReply)) return judgeSuccess(answer, line, code);
  if (answer.answer) return judgeError(answer.answer, line.hop);
  const message = /wrong version number/i.test(answer.message)
    ? "The hop does not speak TLS. Begin its URL with http://."
    : `The hop does not answer: ${answer.message}. Check that it is running, and its address.`;
  const reach: Outcome = { verdict: "fail", rule: "upstream-unreachable", message, shown: { sent: answer.sent } };
  return { reach, model: NOT_ASKED, rank: CLEAR };
}

function hidesError({ request, reply }: Answer): boolean {
  return errorInSuccess.check({ request, reply }, {}).length > 0;
}

async function judgeSuccess(answer: Answer, line: Line, code: string): Promise<Attempt> {
  const { reply, sent, text } = answer;
  if (/^\s*</.test(text) || !(reply.error || reply.finish || hasSubstance(reply))) return noSuchPath(answer);
  if (hidesError(answer)) {
    const message = `A plain request got an error or a stock apology under status 200. ${PASS_ERRORS_ON}`;
    return { reach: failed({ rule: "error-in-success", message }, answer), model: NOT_ASKED, rank: UNCLEAR };
  }
  if (!mentions(reply, code) && (await isStock(answer, line))) {
    return { reach: doubtedStock(answer), model: NOT_ASKED, rank: CLEAR };
  }
  return { reach: passed(`It answers in ${sent.api}.`), model: passed("The model's name is accepted."), rank: CLEAR };
}

/** A proxy's cover for an outage may be worded in any way, but it is the same whatever is asked. */
async function isStock({ reply }: Answer, line: Line): Promise<boolean> {
  const getsSame = async (change: Partial<Question>): Promise<boolean> => {
    const other = await line.askOnce({ turns: echoTurns(), ...change }).catch(unlessNoReply);
    return other !== undefined && isSuccess(other.status) && other.reply.text === reply.text;
  };
  return !reply.inputTokens && !reply.outputTokens && (await getsSame({})) && getsSame(noMessages(line.api));
}

/** A stand-in for a model does the same, so only what is seen further in convicts it. */
function doubtedStock(answer: Answer): Outcome {
  const seen =
    "Every request gets the same words under status 200, even one with no messages, and no tokens are counted.";
  const trial: Trial = async (line) => {
    const other = await line.ask({ turns: echoTurns() });
    return other.reply.text === answer.reply.text ? { answer: other } : undefined;
  };
  return {
    verdict: "inconclusive",
    message: `${seen} Look in the hop's log: this may be its cover for an error.`,
    shown: shownBy(answer),
    doubt: { trial, misses: 2, rule: "error-in-success", message: `${seen} ${PASS_ERRORS_ON}` },
  };
}

function judgeError(answer: Answer, hop: Hop): Attempt {
  const { status, sent } = answer;
  const unreachable = (rule: string, message: string, rank: number): Attempt => {
    return { reach: failed({ rule, message }, answer), model: NOT_ASKED, rank };
  };
  // A page for an unknown path quotes the path, and Gemini's holds the model's name.
  const complaint = complaintOf(answer).replaceAll(sent.url.pathname, "");
  const namesModel = status === 404 && /\bmodel\b/i.test(complaint) && complaint.includes(hop.model);
  if (namesModel || NO_MODEL.test(complaint)) {
    const message = `The model is unknown or not allowed here (status ${status}). Check its name, and the hop's list of aliases.`;
    const model = failed({ rule: "unknown-model", message }, answer);
    return { reach: passed(`It answers in ${sent.api}.`), model, rank: CLEAR };
  }
  if (status === 401 || status === 403 || /api[ _-]?key/i.test(complaint)) {
    const advice = hop.key
      ? "Check this hop's key, and the one that it uses itself."
      : "It was given no key: name one with --key-env, or with `key` in the config.";
    return unreachable("key-refused", `Access is refused with status ${status}. ${advice}`, UNCLEAR);
  }
  if (status === 429) {
    const message = "The hop answers with status 429. Wait, or check the quota.";
    return { reach: { verdict: "inconclusive", message, shown: shownBy(answer) }, model: NOT_ASKED, rank: CLEAR };
  }
  if ([404, 405].includes(status)) return noSuchPath(answer);
  const advice = status < 400 ? "Redirects are not followed, so give the final URL." : "Look in its log.";
  const message = `A plain request got status ${status}. ${advice}`;
  return unreachable("request-refused", message, status >= 500 ? CLEAR : UNCLEAR);
}

function noSuchPath(answer: Answer): Attempt {
  const message = `No model API answers at this URL (status ${answer.status}). Check the model's name, or give the endpoint's whole URL.`;
  return { reach: failed({ rule: "upstream-unreachable", message }, answer), model: NOT_ASKED, rank: NO_SUCH_PATH };
}
