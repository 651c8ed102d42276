import { randomInt } from "node:crypto";
import { messageOf } from "../core/errors.ts";
import type { Reply, Tool } from "../core/exchange.ts";
import { Recent } from "../core/recent.ts";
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
  readonly #known = new Recent<string, { verdict: ToolsVerdict | Promise<ToolsVerdict>; until: number }>(
    MOST_REMEMBERED,
  );

  sawCall(key: string): void {
    this.#remember(key, { tools: "arrive" }, REMEMBER_MS);
  }

  /** A promise only while a probe is under way. */
  verdict(key: string, ask: Ask): ToolsVerdict | Promise<ToolsVerdict> {
    const known = this.#known.get(key);
    if (known && known.until > Date.now()) return known.verdict;
    const pending = probeTools(ask)
      .catch((error: unknown): ToolsVerdict => ({ tools: "unanswered", reason: messageOf(error) }))
      .then((verdict) => {
        const lifetime = verdict.tools === "unanswered" ? RETRY_MS : REMEMBER_MS;
        if (this.#known.get(key)?.verdict === pending) this.#remember(key, verdict, lifetime);
        return verdict;
      });
    this.#remember(key, pending, Infinity);
    return pending;
  }

  #remember(key: string, verdict: ToolsVerdict | Promise<ToolsVerdict>, milliseconds: number): void {
    this.#known.set(key, { verdict, until: Date.now() + milliseconds });
  }
}
