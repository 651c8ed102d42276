import querystring from "node:querystring";
import { type Hop, requestHeaders, SENTENCE, type Sent } from "../commands/doctor/index.ts";
import { shellWords } from "./shell-words.ts";

/** Matches the value. */
const SECRET_PARAMETER = /(?<=[?&][\w-]*(?:key|token|secret|password|auth|code|sig)[\w-]*=)[^&#]+/gi;
const LOGIN = /(?<=^[^/]*\/\/)[^/?#]+(?=@)/;
const FILLER = new RegExp(`((?:${SENTENCE}){3,})`);

export function withoutSecrets(url: string): string {
  // Some services take a key as a user name with no password.
  const blanked = (login: string): string => (/:./.test(login) ? login.replace(/:.*/, ":***") : "***");
  return url.replace(LOGIN, blanked).replace(SECRET_PARAMETER, "***");
}

/** A shell line that sends the same bytes again. The key stays in its variable, and curl asks for a password. */
export function curlLine({ url, model, variable }: Hop & { variable?: string }, sent: Sent): string {
  const headers = requestHeaders({ url: new URL(url.origin), model, key: variable && `$${variable}` }, sent.api);
  const command = [
    shellWords(["curl", "-sSgi", withoutSecrets(sent.url.href)]),
    ...(url.username ? [shellWords(["-u", url.password ? querystring.unescape(url.username) : "***:"])] : []),
    ...Object.entries(headers).map(([name, value]) => `-H "${name}: ${value}"`),
  ].join(" ");
  const parts = sent.body.split(FILLER);
  if (parts.length === 1) return `${command} ${shellWords(["-d", sent.body])}`;
  // Written out, a long prompt would fill the screen, and might not fit in one argument.
  const writes = parts.map((part, index) =>
    index % 2 === 0 ? shellWords(["printf", "%s", part]) : `fill ${part.length / SENTENCE.length}`,
  );
  return `(fill() { yes '${SENTENCE}' | head -n "$1" | tr -d '\\n'; }; ${writes.join("; ")}) | ${command} -d @-`;
}
