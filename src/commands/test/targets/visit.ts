import { setTimeout as sleep } from "node:timers/promises";
import { DomUtils, parseDocument } from "htmlparser2";
import { messageOf } from "../../../core/index.ts";
import { type Answer, fill, type Service, type Values } from "../../../harness/index.ts";
import { isSuccess } from "../../../http/index.ts";
import { isHtml } from "../../../judge/index.ts";
import { fillJson, valuesOf } from "../format/placeholders.ts";
import type { Scenario, ServiceRequest } from "../format/scenario.ts";
import { shows } from "../shows.ts";
import { Browser, type Page } from "./browser.ts";
import type { Visit } from "./context.ts";
import type { RequestMeter } from "./meter.ts";

const POLL_MS = 100;

/** One user's requests to a service, in order. */
export class Visitor implements Visit {
  sent = 0;
  readonly captured = new Map<string, string>();
  resubmission?: Visit["resubmission"];
  /** Where the visit stands, for the message when it is cut off. */
  doing = "waiting for the service to listen";
  /** Why the effects could not be counted. */
  whyInconclusive?: string;
  readonly #base: URL;
  readonly #scenario: Scenario;
  readonly #meter: RequestMeter;
  readonly #signal: AbortSignal;
  readonly #browser: Browser;
  readonly #values: Values;

  constructor(base: URL, scenario: Scenario, meter: RequestMeter, signal: AbortSignal) {
    this.#base = base;
    this.#scenario = scenario;
    this.#meter = meter;
    this.#signal = signal;
    this.#browser = new Browser(base.origin, signal);
    this.#values = valuesOf(scenario);
  }

  /** The last reply, or how the first request that went wrong did. */
  async run(): Promise<Answer> {
    let output = "";
    for (const spec of this.#scenario.requests ?? []) {
      const name = `request ${++this.sent}`;
      this.doing = `waiting for ${name}${spec.until ? " to show its `until`" : ""}`;
      try {
        const page = await (spec.twice ? this.#submitTwice(spec) : this.#load(spec));
        output = page.output;
        // A resubmission may be turned away, as with 409. Its receipt is judged like any other.
        const isAccepted = isSuccess(page.status) || (this.resubmission && spec.twice && page.status < 500);
        if (!isAccepted) return { output, failure: `HTTP status ${page.status} at ${name}` };
        this.#capture(spec, page);
      } catch (error) {
        return { output, failure: `at ${name}, ${messageOf(error)}` };
      }
    }
    return { output };
  }

  async #load(spec: ServiceRequest): Promise<Page> {
    const request = this.#requestOf(spec);
    let page = await this.#browser.open(request, this.#meter);
    while (spec.until && isSuccess(page.status) && !shows(page.output, spec.until)) {
      if (page.isPosted) throw new Error("its reply lacks the `until`, and a POST is not repeated. Poll with a `get`");
      await sleep(POLL_MS, undefined, { signal: this.#signal });
      page = await this.#browser.open({ url: page.url, headers: request.headers }, this.#meter);
    }
    return page;
  }

  async #submitTwice(spec: ServiceRequest): Promise<Page> {
    const before = await this.#countEffects(spec);
    const first = await this.#load(spec);
    if (!isSuccess(first.status)) return first;
    const second = await this.#load(spec);
    const effects = (await this.#countEffects(spec)) - before;
    this.resubmission = { replies: [first.output, second.output], effects };
    return second;
  }

  async #countEffects({ headers }: ServiceRequest): Promise<number> {
    const { get, count = /$^/ } = this.#scenario.expect.oneEffect ?? {};
    const { status, output } = await this.#browser.open(this.#requestOf({ get, headers }));
    if (!isSuccess(status))
      this.whyInconclusive = `The page of \`oneEffect\` gave status ${status}, so nothing was counted.`;
    const matches = [...output.matchAll(new RegExp(count, `${count.flags.replace(/[gy]/g, "")}g`))];
    const number = matches[0]?.[1];
    return number !== undefined && /^\d+$/.test(number) ? Number(number) : matches.length;
  }

  #capture({ capture = {} }: ServiceRequest, { output }: Page): void {
    for (const [name, pattern] of Object.entries(capture)) {
      const match = new RegExp(pattern).exec(output);
      if (!match) throw new Error(`its reply has nothing to capture as ${name}`);
      const written = match[1] ?? match[0];
      const value = isHtml(output) ? written.replace(/&#?\w+;/g, characterOf) : written;
      this.captured.set(name, value);
      this.#values.set(name, value);
    }
  }

  #requestOf({ get, post, form = {}, json, headers = {} }: ServiceRequest): Service {
    const filled = (fields: Record<string, string>): [string, string][] =>
      Object.entries(fields).map(([name, value]) => [name, fill(value, this.#values)]);
    // A captured path is already written as one.
    const encode = (text: string, name: string): string =>
      this.captured.has(name) && /^(?:\/|https?:)/.test(text) ? text : encodeURIComponent(text);
    const url = new URL(fill(post ?? get ?? "", this.#values, encode), this.#base);
    if (!post) return { url, headers: filled(headers) };
    const data =
      json === undefined ? String(new URLSearchParams(filled(form))) : JSON.stringify(fillJson(json, this.#values));
    return { url, data, headers: filled(headers) };
  }
}

function characterOf(entity: string): string {
  return DomUtils.textContent(parseDocument(entity));
}
