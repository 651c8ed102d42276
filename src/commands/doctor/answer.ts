import { asObject, asString, type ModelRequest, parseJson, type Reply } from "../../core/index.ts";
import { type HeaderMap, isTransient } from "../../http/index.ts";
import { type Api, errorIn } from "../../wire/index.ts";

export interface Sent {
  api: Api;
  url: URL;
  body: string;
}

export interface Answer {
  request: ModelRequest;
  sent: Sent;
  status: number;
  headers: HeaderMap;
  text: string;
  reply: Reply;
}

/** No reply to judge: an error status, or with no `answer`, a failed connection. The message quotes nothing. */
export class NoReply extends Error {
  readonly sent: Sent;
  readonly answer?: Answer;

  constructor(message: string, sent: Sent, answer?: Answer) {
    super(message);
    this.sent = sent;
    this.answer = answer;
  }

  /** The hop turned this request down, and would again. */
  get isRefusal(): boolean {
    return this.answer !== undefined && !isTransient(this.answer.status);
  }

  /** A server error or a dropped connection, which may or may not come again. */
  get isCrash(): boolean {
    return this.answer ? this.answer.status >= 500 : !(this instanceof TimedOut);
  }
}

export class TimedOut extends NoReply {}

/** For `catch`: gives `undefined` for a refused request, and throws anything else. */
export function ignoreRefusal(error: unknown): undefined {
  if (error instanceof NoReply && error.isRefusal) return undefined;
  throw error;
}

/** For `catch`: gives `undefined` for a server error or a dropped connection, and throws anything else. */
export function ignoreCrash(error: unknown): undefined {
  if (error instanceof NoReply && error.isCrash) return undefined;
  throw error;
}

export function ignoreNoReply(error: unknown): undefined {
  if (error instanceof NoReply) return undefined;
  throw error;
}

/** The hop's own words for an error. */
export function errorTextOf({ text }: Answer): string {
  const body = asObject(parseJson(text));
  return errorIn(body) ?? asString(body.detail ?? body.message) ?? text;
}
