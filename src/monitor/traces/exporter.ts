import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { asObject, type CallRecord, messageOf, parseJson, plural } from "../../core/index.ts";
import { headerOf, type Send } from "../../http/index.ts";
import { delayAfter } from "../../library/index.ts";
import type { Log } from "../log/log.ts";
import { Declined, notify } from "../notify.ts";
import type { TraceSettings } from "./settings.ts";
import { keyValues, type Span, spansOf } from "./spans.ts";

const BATCH = 512;
const MOST_QUEUED = 8192;
const EVERY_MS = 1000;
const LONGEST_WAIT_MS = 300_000;
const RETRYABLE = [429, 502, 503, 504];

/** Sends spans over OTLP/HTTP as JSON, in batches and off the request path. */
export class SpanExporter {
  /** Spans that did not fit the queue, or that the collector refused. */
  lost = 0;
  readonly #settings: TraceSettings;
  readonly #send: Send;
  readonly #log: Log;
  readonly #queue: Span[] = [];
  readonly #timer = setInterval(() => this.#tick(), EVERY_MS).unref();
  #sending?: Promise<void>;
  #failures = 0;
  #due = 0;

  constructor(settings: TraceSettings, send: Send, log: Log) {
    this.#settings = settings;
    this.#send = send;
    this.#log = log;
  }

  record(record: CallRecord): void {
    const spans = spansOf(record, this.#settings.sampler);
    if (this.#queue.length + spans.length > MOST_QUEUED) this.lost += spans.length;
    else this.#queue.push(...spans);
  }

  /** Tries once more, and counts what is left as lost. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#sending;
    await this.#drain();
    this.lost += this.#queue.splice(0).length;
    if (this.lost > 0) this.#log("error", "traces", `${plural(this.lost, "span")} could not be exported.`);
  }

  #tick(): void {
    if (Date.now() < this.#due) return;
    this.#sending ??= this.#drain().finally(() => {
      this.#sending = undefined;
    });
  }

  async #drain(): Promise<void> {
    while (this.#queue.length > 0) {
      const batch = this.#queue.slice(0, BATCH);
      try {
        const rejected = await this.#export(batch);
        this.lost += rejected;
        if (rejected > 0) this.#log("error", "traces", `The collector rejected ${plural(rejected, "span")}.`);
        else if (this.#failures > 0) this.#log("info", "traces", "Spans are exported again.");
        this.#failures = 0;
      } catch (error) {
        if (++this.#failures === 1) this.#log("error", "traces", `Cannot export spans: ${messageOf(error)}.`);
        if (!(error instanceof Declined) || RETRYABLE.includes(error.status)) {
          const asked = error instanceof Declined ? headerOf(error.headers, "retry-after") : undefined;
          this.#due = Date.now() + Math.min(delayAfter(this.#failures, asked), LONGEST_WAIT_MS);
          return;
        }
        this.lost += batch.length;
      }
      this.#queue.splice(0, batch.length);
      // What came in the meantime can wait for the next tick.
      if (batch.length < BATCH) return;
    }
  }

  /** Returns how many spans the collector rejected. */
  async #export(spans: Span[]): Promise<number> {
    const { endpoint, resource, timeoutMs, gzip: isZipped } = this.#settings;
    const scopeSpans = [{ scope: { name: "failloud" }, spans }];
    const json = JSON.stringify({ resourceSpans: [{ resource: { attributes: keyValues(resource) }, scopeSpans }] });
    const answer = await notify(this.#send, endpoint, {
      headers: { "content-type": "application/json", ...(isZipped && { "content-encoding": "gzip" }) },
      body: isZipped ? await promisify(gzip)(json) : json,
      timeoutMs,
    });
    return Number(asObject(asObject(parseJson(answer.toString())).partialSuccess).rejectedSpans) || 0;
  }
}
