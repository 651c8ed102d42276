import querystring from "node:querystring";
import type { Sent } from "../verify/doctor/answer.ts";
import { SENTENCE } from "../verify/doctor/arrival.ts";
import { requestHeaders } from "../verify/doctor/line.ts";
import type { Hop } from "../verify/doctor/types.ts";
import { shellWords } from "./shell-words.ts";

/** Matches the value. */
export const SECRET_PARAMETER = /(?<=[?&][\w-]*(?:key|token|secret|password|code|sig)=)[^&#]+/gi;
const FILLER = new RegExp(`((?:${SENTENCE}){3,})`);

/** A shell line that sends the same bytes again. The key stays in its variable, and curl asks for a password. */
export function curlLine({ url, model, variable }: Hop & { variable?: string }, sent: Sent): string {
  const headers = requestHeaders({ url: new URL(url.origin), model, key: variable && `$${variable}` }, sent.api);
  const command = [
    shellWords(["curl", "-sSgi", sent.url.href.replace(SECRET_PARAMETER, "***")]),
    ...(url.username ? [shellWords(["-u", querystring.unescape(url.username)])] : []),
    ...Object.entries(headers).map(([name, value]) => `-H "${name}: ${value}"`),
  ].join(" ");
  const pieces = sent.body.split(FILLER);
  if (pieces.length === 1) return `${command} ${shellWords(["-d", sent.body])}`;
  // Written out, a long prompt would fill the screen, and might not fit in one argument.
  const writes = pieces.map((piece, index) =>
    index % 2 === 0 ? shellWords(["printf", "%s", piece]) : `fill ${piece.length / SENTENCE.length}`,
  );
  return `(fill() { yes '${SENTENCE}' | head -n "$1" | tr -d '\\n'; }; ${writes.join("; ")}) | ${command} -d @-`;
}
