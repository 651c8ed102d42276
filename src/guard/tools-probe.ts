import { randomInt } from "node:crypto";
import { LRUCache } from "lru-cache";
import {
  type Finding,
  messageOf,
  type Remembered,
  type Reply,
  type Severity,
  type Shared,
  type Tool,
} from "../core/index.ts";
import { findingOf, type Observation, observationOf, type RuleSettings, toolsDropped } from "../judge/index.ts";

/** Sends one small request to the upstream in question. `undefined` when it is refused; throws when it is unanswered. */
export type Ask = (prompt: string, tools: Tool[]) => Promise<Reply | undefined>;

/** The counts are prompt tokens: with no filler, with filler in the part, and with as much in the user's words. */
export type Weight =
  { part: "arrives" | "unknown" } | { part: "dropped"; without: number; withPart: number; withText: number };

export type ToolsVerdict =
  | { tools: "arrive" | "unknown" }
  | { tools: "unanswered"; reason: string }
  | { tools: "dropped"; without: number; withTool: number; withText: number };

const REMEMBER_MS = 5 * 60_000;
/** An upstream that was too busy to answer may be dropping tools all the while. */
const RETRY_MS = 30_000;
const MOST_REMEMBERED = 1000;
const FILLER_WORDS = 120;
/** A proxy's own additions, such as a time stamp, may move a count by a few tokens. */
export const NOISE_TOKENS = 12;

const WORDS = "apple river stone cloud paper green window market silver garden winter bridge candle forest".split(" ");

/** Fresh each time: some servers leave cached tokens out of the count. */
export function freshWords(count: number): string[] {
  return Array.from({ length: count }, () => WORDS[randomInt(WORDS.length)] ?? "");
}

/**
 * Finds out whether one part of a request reaches the model, from token counts alone, so that the model's skill does
 * not matter. `ask` puts `inPart` into that part and `inPrompt` before the user's words. Either may be empty.
 */
export async function weigh(
  ask: (inPart: string, inPrompt: string) => Promise<Reply | undefined>,
  showsPart: (reply: Reply) => boolean = () => false,
): Promise<Weight> {
  const filler = (): string => freshWords(FILLER_WORDS).join(" ");
  const without = (await ask("", ""))?.inputTokens;
  if (!without) return { part: "unknown" };
  const loaded = await ask(filler(), "");
  if (!loaded?.inputTokens) return { part: "unknown" };
  const withPart = loaded.inputTokens;
  if (showsPart(loaded) || withPart - without > NOISE_TOKENS) return { part: "arrives" };

  const withText = (await ask("", `${filler()}\n`))?.inputTokens ?? 0;
  return withText - without >= FILLER_WORDS / 2
    ? { part: "dropped", without, withPart, withText }
    : { part: "unknown" };
}

export function weighTools(ask: Ask): Promise<Weight> {
  const name = freshWords(3).join("_");
  const parameters = { type: "object", properties: {} };
  return weigh(
    (description, before) => ask(`${before}Call your tool.`, description ? [{ name, description, parameters }] : []),
    // A provider may leave schemas out of its count, but a model cannot name a tool that it never saw.
    ({ calls, text, reasoning }) => calls.length > 0 || (text + reasoning).includes(name),
  );
}

async function probeTools(ask: Ask): Promise<ToolsVerdict> {
  const weight = await weighTools(ask);
  if (weight.part !== "dropped") return { tools: weight.part === "arrives" ? "arrive" : "unknown" };
  return { tools: "dropped", without: weight.without, withTool: weight.withPart, withText: weight.withText };
}

/** The user's setting for the rule that the probe reports under. */
export function probeSeverity({ rules }: RuleSettings): Severity | "off" {
  return rules?.[toolsDropped.id] ?? toolsDropped.severity;
}

export function droppedTools(verdict: Extract<ToolsVerdict, { tools: "dropped" }>): Observation {
  return observationOf(toolsDropped, { messageId: "probed", data: verdict });
}

/** Adds a verdict to a reply's findings. Proof comes first, and replaces what the rule only suspected. */
export function withVerdict(findings: Finding[], verdict: ToolsVerdict | undefined, settings: RuleSettings): Finding[] {
  const { id: rule } = toolsDropped;
  if (verdict?.tools === "unanswered") {
    const seen = observationOf(toolsDropped, { messageId: "probeFailed", data: verdict, severity: "warning" });
    return [...findings, { rule, ...seen }];
  }
  if (verdict?.tools !== "dropped") return findings;
  return [findingOf(rule, droppedTools(verdict), settings), ...findings.filter((finding) => finding.rule !== rule)];
}

/** Remembers for a while, by upstream and model, whether tools arrive. Concurrent calls share one probe. */
export class ToolsProbe {
  readonly #known = new LRUCache<string, Remembered<ToolsVerdict | Promise<ToolsVerdict>>>({ max: MOST_REMEMBERED });
  readonly #shared?: Shared;

  constructor(shared?: Shared) {
    this.#shared = shared;
  }

  sawCall(key: string): void {
    const memory = memoryOf({ tools: "arrive" });
    this.#known.set(key, memory);
    void this.#shared?.remember(key, memory);
  }

  /** A promise only while a probe is under way. A loss that was seen before the time `proven` has been repaired. */
  verdict(key: string, ask: Ask, proven = 0): ToolsVerdict | Promise<ToolsVerdict> {
    const isRepaired = ({ value, until }: Remembered<ToolsVerdict | Promise<ToolsVerdict>>): boolean =>
      "tools" in value && value.tools === "dropped" && until - REMEMBER_MS < proven;
    const known = this.#known.get(key);
    if (known && known.until > Date.now() && !isRepaired(known)) return known.value;
    const isWanted = (): boolean => this.#known.get(key)?.value === pending;
    const pending: Promise<ToolsVerdict> = (async () => {
      const stored = await this.#shared?.recall<ToolsVerdict>(key);
      const recalled = stored && isRepaired(stored) ? undefined : stored;
      const memory = recalled ?? memoryOf(await probeTools(ask).catch(unanswered));
      if (!isWanted()) return memory.value;
      this.#known.set(key, memory);
      // Another replica may well get an answer where this one got none.
      if (!recalled && memory.value.tools !== "unanswered") void this.#shared?.remember(key, memory);
      return memory.value;
    })();
    this.#known.set(key, { value: pending, until: Infinity });
    return pending;
  }
}

function unanswered(error: unknown): ToolsVerdict {
  return { tools: "unanswered", reason: messageOf(error) };
}

function memoryOf(verdict: ToolsVerdict): Remembered<ToolsVerdict> {
  return { value: verdict, until: Date.now() + (verdict.tools === "unanswered" ? RETRY_MS : REMEMBER_MS) };
}
