import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { Refusal } from "./http.ts";

/** The browser's token, or a new one. It lives in a cookie, so open pages still work after a restart. */
export function tokenOf({ headers }: IncomingMessage): string {
  return /(?:^|; )editor-token=([\w-]{36})(?:;|$)/.exec(headers.cookie ?? "")?.[1] ?? randomUUID();
}

export function cookieFor(token: string): string {
  return `editor-token=${token}; Path=/; HttpOnly; SameSite=Lax`;
}

/** Another site can point a name of its own at this machine, and would then be the same origin. */
export function checkHost({ headers }: IncomingMessage): void {
  if (!/^(?:127\.0\.0\.1|localhost)(?::\d+)?$/.test(headers.host ?? "")) {
    throw new Refusal(403, "Open the editor at 127.0.0.1 or localhost.");
  }
}

/** Cookies are shared between a host's ports, so the token alone would trust every other local server. */
export function checkForm({ headers }: IncomingMessage, form: URLSearchParams, token: string): void {
  const isOurOrigin = headers.origin === undefined || headers.origin === `http://${headers.host}`;
  if (!isOurOrigin || form.get("token") !== token) {
    throw new Refusal(403, "This form did not come from the editor, so nothing was done.");
  }
}
