import { matchesOf, matchFrom, type PromptTurn, sentencesOf } from "../../core/index.ts";
import { classifyResult } from "./classify.ts";
import { isTechnical } from "./error-wording.ts";
import { doubted, empty, type Failure, isBroken, ordinary } from "./failure.ts";
import { union } from "./patterns.ts";

/** The words around a paste present it as material to work from. */
const AS_DATA = union(
  /summar|analy[sz]|extract|report|\bdata\b|context|document|article|content|source|retriev|fetched|scraped|results?\b|based on|figures|metrics|sales|observation|tool_re|key points|tl;?dr/,
  /zusammen|daten|bericht|résum|données|rapport|resum|datos|dados|informe|riassum|dati\b|samenvat|данны|отч[её]т|резюм|总结|摘要|分析|数据|要約|データ|요약|데이터/,
);
/** The writer knows that it is an error, or wants the text itself worked on. */
const ABOUT_IT = union(
  /error|exception|\bfail|\bbug|debug|\bfix|\bwhy\b|wrong|broken|crash|outage|incident|\bmeans?\b|explain|\blogs?\b|trace|\bcode\b|template|\bcss\b|markup|translat|rewrite|improve|\bstyle|example|e\.g\./,
  /\bI(?:'m| am| keep)? (?:get|got|getting|see|seeing)\b|instead|what(?:'s| is) (?:this|going|happen)|n't work|not work|\b[45]\d\d\b|log ?in (?:page|form)|captcha|(?:respond|reply|answer|return|say|show)s?(?: with)?:|\bhelp\?|can you help/,
  /fehler|warum|erreur|pourquoi|\berro|por qu[eé]|perché|ошибк|почему|错误|报错|为什么|エラー|なぜ|오류|에러/,
);
/** "If the data has an error, say so" is a standing order, and no sign that the writer has seen one. */
const CONDITION = /\b(?:if|when|unless|never|do not|don't)\b[^.\n]{0,200}/gi;

const OPENER = /<!doctype html|<html[\s>]|^```\w{0,12}\n|^"""\n?|<([a-z][\w-]{2,30})(?: [^<>]{0,200})?>/gim;
const DATA_TAG = /context|doc|data|content|page|source|result|article|report|response|observation/i;
const LEAD_IN = /[:：](?:\s+|(?=[<{]))|\n\n/g;
const MAY_HOLD_PASTE = /[<:：`"\n]/;
/** A prompt's slot for retrieved material, with nothing in it. */
const EMPTY_SLOT =
  /^(?:\w+ )?(?:context|documents|material|sources|passages|search results):\s{0,9}(?:["']?(?:\[\]|\{\}|None|null)["']?$|^(?=question:|query:))|<(context|documents|sources|search_results)>\s{0,9}(?:\[\]\s{0,9})?<\/\1>(?=\s*$)/im;
const MAX_PASTES = 8;
const NEAR = 300;

interface Paste {
  start: number;
  end: number;
  /** Its end is marked, and not guessed. */
  delimited?: true;
}

/** An error page, a wall or an error body that a program put into a prompt where the data should be. */
export function pastedFailure({ role, text }: PromptTurn): Failure | undefined {
  if (!MAY_HOLD_PASTE.test(text)) return undefined;
  const delimited = delimitedPastes(text);
  const pastes = delimited.length > 0 ? delimited : trailingPastes(text);
  const offered = pastes.filter((paste) => isOfferedAsData(text, paste, pastes, role === "system"));
  const failures = offered.map(({ start, end }) => failureOf(text.slice(start, end)));
  const failure = failures.find((found) => found !== undefined);
  if (!failure) return EMPTY_SLOT.test(text) && !text.includes("```") ? ordinary(empty("it is empty")) : undefined;
  // One bad document among good ones leaves something to answer from.
  return doubted(failure, delimited.length > 0 && failures.includes(undefined));
}

function failureOf(text: string): Failure | undefined {
  const failure = classifyResult({ text });
  if (!failure || !isBroken(failure) || ["empty", "redacted", "cut-off"].includes(failure.kind)) return undefined;
  // People quote errors all day. What a program pastes is one line from the machinery.
  const quoted = failure.kind === "declared-error" && (text.trim().includes("\n") || !isTechnical(text));
  return quoted ? undefined : failure;
}

function isOfferedAsData(text: string, paste: Paste, all: Paste[], isSystem: boolean): boolean {
  // A system prompt talks about many things, and only the words next to the paste are about it.
  const reach = isSystem ? NEAR : 10 * NEAR;
  const previous = all.findLast(({ end }) => end <= paste.start && paste.delimited)?.end ?? 0;
  const next = all.find(({ start }) => start >= paste.end && paste.delimited)?.start ?? text.length;
  const before = text.slice(Math.max(previous, paste.start - reach), paste.start);
  const after = text.slice(paste.end, Math.min(next, paste.end + reach));
  const lead = before.trimEnd().slice(-NEAR).split("\n").slice(-2).join("\n");
  const followsQuestion =
    !isSystem && /[?？]\s*\n\s*$/.test(before.slice(-20)) && /[{<]/.test(text.charAt(paste.start));
  if (!followsQuestion && !AS_DATA.test(isSystem ? lead : `${before}\n${after}`)) return false;
  const leadSentence = [...sentencesOf(lead)].at(-1) ?? "";
  return (
    !ABOUT_IT.test(leadSentence) &&
    !/^(?:if|when|otherwise)\b/i.test(leadSentence) &&
    !ABOUT_IT.test(`${before}\n${after}`.replace(CONDITION, ""))
  );
}

function delimitedPastes(text: string): Paste[] {
  const pastes: Paste[] = [];
  let from = 0;
  for (let tries = 0; tries < 4 * MAX_PASTES && pastes.length < MAX_PASTES; tries++) {
    const match = matchFrom(text, OPENER, from);
    if (!match) break;
    const [opening, tag] = match;
    const inner = match.index + opening.length;
    from = inner;
    if (tag && !DATA_TAG.test(tag)) continue;
    const isPage = !tag && opening.startsWith("<");
    const closing = tag
      ? `</${tag}>`
      : isPage
        ? opening.includes("HTML")
          ? "</HTML>"
          : "</html>"
        : opening.slice(0, 3);
    const at = text.indexOf(closing, inner);
    // The tag around a list of documents is passed over for those inside it.
    if (tag && (at < 0 || DATA_TAG.test(/^\s*<([\w-]+)/.exec(text.slice(inner, inner + 60))?.[1] ?? ""))) continue;
    const after = at < 0 ? text.length : at + closing.length;
    pastes.push({ start: isPage ? match.index : inner, end: isPage || at < 0 ? after : at, delimited: true });
    from = after;
  }
  return pastes;
}

/** What follows a colon or a blank line, to the end of the message or to a closing paragraph such as a question. */
function trailingPastes(text: string): Paste[] {
  if (text.length > 100_000) return [];
  const lastBreak = text.trimEnd().lastIndexOf("\n\n");
  const starts = Array.from(matchesOf(text, LEAD_IN), (match) => match.index + match[0].length);
  const pastes: Paste[] = [];
  for (const start of starts.length > 6 ? [...starts.slice(0, 3), ...starts.slice(-3)] : starts) {
    if (lastBreak > start) pastes.push({ start, end: lastBreak });
    pastes.push({ start, end: text.length });
  }
  return pastes;
}
