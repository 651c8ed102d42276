import { type Finding, judgedItem } from "../../../core/index.ts";
import { isSuccess } from "../../../http/index.ts";
import { changesIn, keysSentIn } from "./changes.ts";
import { BIG_INTEGER, type Check } from "./checks.ts";
import { applicable, error, warning } from "./losses.ts";
import { replyLosses } from "./reply-losses.ts";
import { requestLosses } from "./request-losses.ts";
import type { CheckRun } from "./run-check.ts";
import type { BothSides, Change, EchoItem } from "./types.ts";

/** What is lost with each header that matters. */
const HEADERS: Record<string, string> = {
  "retry-after": "clients do not know how long to wait",
  "anthropic-beta": "the features that it turns on are off",
};

export function judgeCheck(check: Check, run: CheckRun): EchoItem {
  const { client, arrivals, noAnswer } = run;
  const upstream = arrivals.at(-1);
  if (!upstream || noAnswer) {
    return { ...judgedItem(check.id, [], whyUnjudged(run)), arrivals: arrivals.length, changes: [] };
  }
  const sides = { client, upstream };
  const changes = changesIn(sides, check);
  const findings = [
    ...(check.fault ? [] : requestLosses(sides)),
    ...replyLosses(sides, check),
    ...detailLosses(sides, check, changes),
  ];
  const distinct = [...new Map(findings.map((finding) => [finding.message, finding])).values()];
  return { ...judgedItem(check.id, distinct), arrivals: arrivals.length, changes };
}

/** The proxy's own words are left out, since they may quote its key. */
export function whyUnjudged({ client: { answered }, arrivals, noAnswer }: CheckRun): string {
  const did = noAnswer ?? `answered with status ${answered.status}`;
  if (arrivals.length > 0)
    return `The request reached us, and the proxy ${did}. It may leave its clients hanging, or be retrying: see its log.`;
  const isAnswered = !noAnswer && isSuccess(answered.status);
  const next = isAnswered ? "Another upstream or a cache must have served it." : "Its log should say why.";
  return `The request never reached us: the proxy ${did}. ${next}`;
}

function detailLosses({ client, upstream }: BothSides, check: Check, changes: Change[]): Finding[] {
  const lost = changes.filter(({ change }) => change !== "added");
  const isSameDialect = client.asked.dialect === upstream.asked.dialect;
  const options = lost
    .filter(
      ({ direction, part, path }) =>
        direction === "request" && part === "body" && !/^(?:model|stream|max_tokens)$/.test(path),
    )
    .map(({ path }) => path);
  const headers = lost.filter(
    ({ part, path }) => part === "header" && Object.hasOwn(HEADERS, path) && (isSameDialect || path === "retry-after"),
  );
  const isRounded = (before: Buffer, after: Buffer): boolean =>
    before.includes(BIG_INTEGER) && !after.includes(BIG_INTEGER) && /9\.?00719925474099/.test(after.toString());
  const shown = client.answered.bytes.toString() + JSON.stringify(client.answered.headers);
  const ours = keysSentIn(client.asked);
  return applicable(
    check.id === "options" &&
      options.length > 0 &&
      warning(
        "field-lost",
        `These options were dropped or changed: ${options.join(", ")}. Forward those that your agents set.`,
      ),
    ...headers.map(({ path, change }) =>
      warning("header-lost", `The ${path} header was ${change}, so ${HEADERS[path]}. Pass it on.`),
    ),
    (isRounded(client.asked.json, upstream.asked.json) || isRounded(upstream.answered.bytes, client.answered.bytes)) &&
      warning(
        "integer-rounded",
        "An integer above 2^53 in a tool call was rounded, so a long id becomes another id. Forward the bytes, not parsed JSON.",
      ),
    keysSentIn(upstream.asked).some((secret) => !ours.includes(secret) && shown.includes(secret)) &&
      error(
        "key-exposed",
        "The proxy's key for its upstream came back to the client. Keep it out of replies, and replace it.",
      ),
  );
}
