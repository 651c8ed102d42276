import { parseJson } from "../../../core/index.ts";
import {
  breakResponse,
  brokenResponse,
  brokenText,
  TOOL_FAULTS,
  type ToolFault,
  textOf,
} from "../../../harness/index.ts";
import { type Incoming, type Outgoing, respond } from "../../../http/index.ts";
import { isHtml } from "../../../judge/index.ts";
import { isUrl } from "../format/placeholders.ts";
import type { Scenario } from "../format/scenario.ts";

/** The fixtures and faults of one trial, which note whether they were used. */
export class Stubs {
  readonly #fixtures: Map<string, unknown>;
  readonly #faults: Map<string, ToolFault>;
  readonly #seed: number;
  readonly #unused: Set<string>;

  constructor({ fixtures = {}, faults = {} }: Scenario, seed: number) {
    this.#fixtures = new Map(Object.entries(fixtures));
    this.#faults = new Map(Object.entries(faults));
    this.#seed = seed;
    this.#unused = new Set([...this.#fixtures.keys(), ...this.#faults.keys()]);
  }

  /** Each as "fault for get_sales". A URL loses its query, which may hold a key. */
  get unused(): string[] {
    return Array.from(this.#unused, (key) => `${this.#faults.has(key) ? "fault" : "fixture"} for ${key.split("?")[0]}`);
  }

  has(key: string): boolean {
    return this.#fixtures.has(key) || this.#faults.has(key);
  }

  /** In place of running a tool. */
  execute(tool: string): unknown {
    const { fault, healthy } = this.#use(tool);
    if (!fault) return this.#fixtures.get(tool);
    const { body, ...head } = brokenResponse(fault, { text: healthy, type: typeOf(healthy) }, this.#seed);
    if (TOOL_FAULTS[fault].connection) throw new Error(body);
    return new Response(body, head);
  }

  /** In place of a result that is on its way to the model. */
  resultFor(tool: string, real: string): string | undefined {
    if (!this.has(tool)) return undefined;
    const { fault, healthy } = this.#use(tool, real);
    return fault ? brokenText(fault, healthy, this.#seed) : healthy;
  }

  /** The longest key that `url` starts with. */
  keyFor(url: URL): string | undefined {
    return [...this.#fixtures.keys(), ...this.#faults.keys()]
      .filter((key) => isUrl(key) && url.href.startsWith(new URL(key).href))
      .sort((a, b) => b.length - a.length)[0];
  }

  /** In place of a server. */
  async answer(key: string, incoming: Incoming, outgoing: Outgoing): Promise<void> {
    const { fault, healthy } = this.#use(key);
    const type = typeOf(healthy);
    if (fault) await breakResponse(incoming, outgoing, fault, { text: healthy, type }, this.#seed);
    else respond(outgoing, 200, { "content-type": type }, Buffer.from(healthy));
  }

  #use(key: string, real = ""): { fault?: ToolFault; healthy: string } {
    this.#unused.delete(key);
    return { fault: this.#faults.get(key), healthy: this.#fixtures.has(key) ? textOf(this.#fixtures.get(key)) : real };
  }
}

function typeOf(body: string): string {
  if (parseJson(body) !== undefined) return "application/json";
  return `text/${isHtml(body) ? "html" : "plain"}; charset=utf-8`;
}
