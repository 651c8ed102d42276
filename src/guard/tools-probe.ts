import { randomInt } from "node:crypto";
import { messageOf } from "../core/errors.ts";
import type { Reply, Tool } from "../core/exchange.ts";
import { Recent } from "../core/recent.ts";
import type { Remembered, Shared } from "../core/shared.ts";
import type { Observation } from "../rules/rule.ts";

/** Sends one small request to the upstream in question. `undefined` when it is refused; throws when it is unanswered. */
export type Ask = (prompt: string, tools: Tool[]) => Promise<Reply | undefined>;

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
const NOISE_TOKENS = 12;

const WORDS = "apple river stone cloud paper green window market silver garden winter bridge candle forest".split(" ");

/** Finds out whether tools reach a model, from token counts alone, so that the model's skill does not matter. */
export async function probeTools(ask: Ask): Promise<ToolsVerdict> {
  // Fresh words each time: some servers leave cached tokens out of the count.
  const words = (count: number): string[] => Array.from({ length: count }, () => WORDS[randomInt(WORDS.length)] ?? "");
  const name = words(3).join("_");
  const tool = { name, description: words(FILLER_WORDS).join(" "), parameters: { type: "object", properties: {} } };
  const prompt = "Call your tool.";

  const without = (await ask(prompt, []))?.inputTokens;
  if (!without) return { tools: "unknown" };
  const offered = await ask(prompt, [tool]);
  if (!offered?.inputTokens) return { tools: "unknown" };
  const withTool = offered.inputTokens;
  // A provider may leave schemas out of its count, but a model cannot name a tool that it never saw.
  const knowsTool = offered.calls.length > 0 || (offered.text + offered.reasoning).includes(name);
  if (knowsTool || withTool - without > NOISE_TOKENS) return { tools: "arrive" };

  const withText = (await ask(`${words(FILLER_WORDS).join(" ")}\n${prompt}`, []))?.inputTokens ?? 0;
  return withText - without >= FILLER_WORDS / 2
    ? { tools: "dropped", without, withTool, withText }
    : { tools: "unknown" };
}

export function droppedTools(verdict: ToolsVerdict): Observation | undefined {
  if (verdict.tools !== "dropped") return undefined;
  const message = `The tools never reach the model: a probe counted ${verdict.without} prompt tokens without a large tool schema and ${verdict.withTool} with it, but ${verdict.withText} with as much plain text. Fix the proxy or chat template that drops \`tools\`, or configure a fallback.`;
  return { severity: "error", message };
}

/** Remembers for a while, by upstream and model, whether tools arrive. Concurrent calls share one probe. */
export class ToolsProbe {
  readonly #known = new Recent<string, Remembered<ToolsVerdict | Promise<ToolsVerdict>>>(MOST_REMEMBERED);
  readonly #shared?: Shared;

  constructor(shared?: Shared) {
    this.#shared = shared;
  }

  sawCall(key: string): void {
    const memory = memoryOf({ tools: "arrive" });
    this.#known.set(key, memory);
    this.#shared?.remember(key, memory);
  }

  /** A promise only while a probe is under way. */
  verdict(key: string, ask: Ask): ToolsVerdict | Promise<ToolsVerdict> {
    const known = this.#known.get(key);
    if (known && known.until > Date.now()) return known.value;
    const isWanted = (): boolean => this.#known.get(key)?.value === pending;
    const pending: Promise<ToolsVerdict> = (async () => {
      const recalled = await this.#shared?.recall<ToolsVerdict>(key);
      const memory = recalled ?? memoryOf(await probeTools(ask).catch(unanswered));
      if (!isWanted()) return memory.value;
      this.#known.set(key, memory);
      // Another replica may well get an answer where this one got none.
      if (!recalled && memory.value.tools !== "unanswered") this.#shared?.remember(key, memory);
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
