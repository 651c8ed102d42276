import { type AnsweredExchange, type Exchange, latestUserTurn, type Tool } from "../../core/index.ts";
import type { Step } from "../steps/steps.ts";
import { dayAt } from "./calendar.ts";
import type { Day } from "./dates.ts";
import { type Specific, unsupportedSpecifics } from "./unsupported.ts";

interface Text {
  text: string;
}

/**
 * What in `answer` has no evidence. That is what the user, the system prompt, the tools and their results hold, the
 * date, and what the model looked up. What it wrote itself is none, nor is a result that only gives that back.
 */
export function withoutEvidence(answer: string, exchange: Exchange, steps: readonly Step[]): Specific[] {
  const today = todayOf(exchange);
  const own = ownWrites(steps);
  const lookedUp = [...settingOf(exchange), ...steps.flatMap((step) => (own.has(step) ? [] : argumentsOf(step)))];
  const given = exchange.request.turns.filter(({ role }) => role !== "assistant");
  const missing = unsupportedSpecifics(answer, [...lookedUp, ...given], today);
  if (own.size === 0) return missing;

  const echoes = new Set<Text>([...own].map(({ result }) => result));
  const notWritten = unsupportedSpecifics(answer, [...own].flatMap(argumentsOf), today);
  const isAmong = (some: Specific[], { start }: Specific): boolean => some.some((each) => each.start === start);
  return unsupportedSpecifics(answer, [...lookedUp, ...given.filter((text) => !echoes.has(text))], today).filter(
    (specific) => isAmong(missing, specific) || !isAmong(notWritten, specific),
  );
}

/** The same, less what the model has said or sent before, since that was judged in its own turn. */
export function newlyWithoutEvidence(answer: string, exchange: Exchange, sentNow: string[] = []): Specific[] {
  const { turns } = exchange.request;
  const start = latestUserTurn(turns);
  const said = turns.flatMap((turn, index): Text[] => {
    if (turn.role === "tool" && turn.call && !turn.flagged) return [{ text: turn.call.arguments }, turn];
    return turn.role !== "assistant" || index < start ? [turn] : [];
  });
  const sources = [...settingOf(exchange), ...said, ...sentNow.map((text) => ({ text }))];
  return unsupportedSpecifics(answer, sources, todayOf(exchange));
}

/** The provider holds turns, or ran tools, that we cannot see. */
export function hidesSteps({ request, reply }: AnsweredExchange): boolean {
  return (
    request.hiddenHistory === true ||
    reply.serverActions.length > 0 ||
    request.turns.some((turn) => turn.role === "assistant" && turn.serverActions.length > 0)
  );
}

/** A fact in the answer may come from there, or from an image or a file. */
export function hidesEvidence(exchange: AnsweredExchange): boolean {
  return hidesSteps(exchange) || exchange.request.turns.some((turn) => turn.role !== "assistant" && turn.hasMedia);
}

/** The date and the tools. They come first, because the latest source is searched first. */
function settingOf({ request, reply, time = reply?.time }: Exchange): Text[] {
  const date = time === undefined ? [] : [{ text: new Date(time).toJSON()?.slice(0, 10) ?? "" }];
  return [...date, ...(request.tools ?? []).map((tool) => new ToolText(tool))];
}

function todayOf({ reply, time = reply?.time }: Exchange): Day | undefined {
  return time === undefined ? undefined : dayAt(time);
}

/** Writes and notes, and later reads of a file that was written. */
function ownWrites(steps: readonly Step[]): Set<Step> {
  const paths = new Set<string | undefined>();
  return new Set(
    steps.filter((step) => {
      const { kind, path } = step.purpose();
      if (kind === "write" && path) paths.add(path);
      return kind === "write" || kind === "note" || paths.has(path);
    }),
  );
}

function argumentsOf({ result }: Step): Text[] {
  return result.role === "tool" && result.call ? [{ text: result.call.arguments }] : [];
}

/** Few answers send the search back as far as the tools, so each is written out only then. */
class ToolText {
  readonly #tool: Tool;

  constructor(tool: Tool) {
    this.#tool = tool;
  }

  get text(): string {
    return JSON.stringify(this.#tool);
  }
}
