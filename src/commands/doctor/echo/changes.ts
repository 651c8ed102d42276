import { clip, realSecrets, redact } from "../../../core/index.ts";
import { credentialsOf } from "../../../guard/index.ts";
import { endToEnd, type HeaderMap, headerOf, isSuccess } from "../../../http/index.ts";
import { type Frame, Framer } from "../../../wire/index.ts";
import type { Check } from "./checks.ts";
import { type Difference, differences, type JsonTree, leavesOf, mergeEvents, treeOf } from "./json-changes.ts";
import type { BothSides, Change, SeenRequest, Side } from "./types.ts";

/** These differ from one connection to the next, like the hop-by-hop headers, and are not compared. */
const TRANSPORT = ["content-length", "content-encoding", "accept-encoding", "date"];
/** The fields whose values are shown. Any other text that the proxy wrote could be its key. */
const SHOWN =
  /(?:^|\.)(?:model|role|type|object|status|tool_choice|(?:finish|stop|done)_?reason|content-type|retry-after)$/i;
const PLAIN_VALUE = /^(?:true|false|null|-?\d{1,7}(?:\.\d+)?)$/;

/** Every difference between the two sides, harmful or not. */
export function changesIn(sides: BothSides, check: Check): Change[] {
  const { client, upstream } = sides;
  const isTranslated = client.asked.dialect !== upstream.asked.dialect;
  const secrets = [client, upstream].flatMap(({ asked }) => keysSentIn(asked));
  const tagged = (direction: Change["direction"], part: Change["part"], found: Difference[]): Change[] =>
    found.map((difference) => ({ direction, part, ...withoutUnsafeValues(difference, secrets) }));

  const request = [
    ...tagged("request", "header", headerDifferences(client.asked.headers, upstream.asked.headers)),
    ...tagged(
      "request",
      "body",
      isTranslated
        ? lostInTranslation(sides, check)
        : differences(treeOf(client.asked.json), treeOf(upstream.asked.json)),
    ),
  ];
  if (client.answered.status === 0) return request;
  const [from, to] = [upstream, client].map(({ answered }) => String(answered.status));
  // How much of a broken stream gets through is a matter of timing.
  const isComparable = !isTranslated && typeof check.fault !== "string" && isStream(client) === isStream(upstream);
  return [
    ...request,
    ...tagged("reply", "status", from === to ? [] : [{ path: "status", change: "rewritten", from, to }]),
    ...tagged("reply", "header", headerDifferences(upstream.answered.headers, client.answered.headers)),
    ...tagged("reply", "body", isComparable ? differences(replyTree(upstream), replyTree(client)) : []),
  ];
}

export function keysSentIn({ headers, path }: SeenRequest): string[] {
  const fields = Object.fromEntries(Object.keys(headers).map((name) => [name, headerOf(headers, name) ?? ""]));
  const url = new URL("http://stand-in");
  url.search = path.split("?")[1] ?? "";
  return realSecrets(credentialsOf({ url, headers: fields }));
}

export function isStream({ asked, answered }: Side): boolean {
  return asked.request.stream && isSuccess(answered.status);
}

export function framesOf({ asked, answered }: Side): Frame[] {
  const framer = new Framer(asked.dialect.framing(asked.path));
  return [...framer.push(answered.bytes), ...framer.end()];
}

function replyTree(side: Side): JsonTree | undefined {
  if (!isStream(side)) return treeOf(side.answered.bytes);
  return mergeEvents(framesOf(side).flatMap(({ data = "" }) => treeOf(Buffer.from(data)) ?? []));
}

function headerDifferences(before: HeaderMap, after: HeaderMap): Difference[] {
  const treeFrom = (headers: HeaderMap): JsonTree => {
    const names = Object.keys(endToEnd(headers, ...TRANSPORT));
    return { fields: new Map(names.map((name) => [name, { leaves: [JSON.stringify(headerOf(headers, name))] }])) };
  };
  return differences(treeFrom(before), treeFrom(after));
}

/** Another dialect has other names, so an option counts as kept when its value arrives anywhere. */
function lostInTranslation({ client, upstream }: BothSides, { requestFields }: Check): Difference[] {
  const arrived = new Set(leavesOf(treeOf(upstream.asked.json)).map(({ value }) => value));
  const options = leavesOf(treeOf(Buffer.from(JSON.stringify(requestFields?.[client.asked.dialect.api] ?? {}))));
  // Each dialect has its own words for a reply's format, so only its schema's description is looked for.
  const isTelling = (path: string): boolean => !/format|schema|mime/i.test(path) || path.endsWith(".description");
  return options
    .filter(({ path, value }) => isTelling(path) && !arrived.has(value))
    .map(({ path }) => ({
      path: path.replace(/(?:\.properties\..*|(?<=cache_control)\.type|\[\d+\])$/, ""),
      change: "dropped",
    }));
}

function withoutUnsafeValues({ path, change, from, to }: Difference, secrets: string[]): Difference {
  const shown = (text: string): string => clip(redact(text, secrets), 120);
  const named = { path: shown(path) || "(all)", change };
  if (from === undefined) return named;
  // A dropped `stream: false` is another matter than a dropped `stream: true`.
  if (to === undefined) return PLAIN_VALUE.test(from) ? { ...named, from } : named;
  const isRounded = /^\d+$/.test(from) && Number(from) === Number(to);
  return SHOWN.test(path) || PLAIN_VALUE.test(to) || isRounded ? { ...named, from: shown(from), to: shown(to) } : named;
}
