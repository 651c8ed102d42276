import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { asObject, BatchQueue, type CallRecord, messageOf, parseJson, plural } from "../../core/index.ts";
import { headerOf, type Send } from "../../http/index.ts";
import { delayAfter } from "../../library/index.ts";
import type { Log } from "../log/log.ts";
import { NOTIFY_TIMEOUT_MS, notify, StatusError } from "../notify.ts";
import type { TraceSettings } from "./settings.ts";
import { keyValues, type Span, spansOf } from "./spans.ts";

const MAX_RETRY_MS = 300_000;
const RETRYABLE = [429, 502, 503, 504];

interface SpanExporter {
  record(record: CallRecord): void;
  /** How many spans did not fit the queue, or were refused by the collector. */
  lost(): number;
  /** Tries once more, and counts what is left as lost. */
  close(): Promise<void>;
}

/** Sends spans over OTLP/HTTP as JSON, in batches and off the request path. */
export function createSpanExporter(settings: TraceSettings, send: Send, log: Log): SpanExporter {
  let failures = 0;

  async function write(spans: Span[]): Promise<number> {
    try {
      const rejected = await exportSpans(settings, send, spans);
      if (rejected > 0) log("error", "traces", `The collector rejected ${plural(rejected, "span")}.`);
      else if (failures > 0) log("info", "traces", "Spans are exported again.");
      failures = 0;
      return rejected;
    } catch (error) {
      if (++failures === 1) log("error", "traces", `Cannot export spans: ${messageOf(error)}.`);
      if (error instanceof StatusError && !RETRYABLE.includes(error.status)) return spans.length;
      throw error;
    }
  }

  function retryMs(error: unknown): number {
    const retryAfter = error instanceof StatusError ? headerOf(error.headers, "retry-after") : undefined;
    return Math.min(delayAfter(failures, retryAfter), MAX_RETRY_MS);
  }

  const queue = new BatchQueue({
    write,
    delayMs: 1000,
    retryMs,
    // For the export that is under way, and one more.
    timeoutMs: 2 * (settings.timeoutMs ?? NOTIFY_TIMEOUT_MS),
    sizeOf: () => 1,
    maxSize: 8192,
    maxBatch: { items: 512 },
  });
  return {
    record: (record) => queue.add(...spansOf(record, settings.sampler)),
    lost: () => queue.lost,
    async close() {
      await queue.close();
      if (queue.lost > 0) log("error", "traces", `${plural(queue.lost, "span")} could not be exported.`);
    },
  };
}

/** Returns how many spans the collector rejected. */
async function exportSpans(settings: TraceSettings, send: Send, spans: Span[]): Promise<number> {
  const { endpoint, resource, timeoutMs, gzip: isZipped } = settings;
  const scopeSpans = [{ scope: { name: "failloud" }, spans }];
  const json = JSON.stringify({ resourceSpans: [{ resource: { attributes: keyValues(resource) }, scopeSpans }] });
  const answer = await notify(send, endpoint, {
    headers: { "content-type": "application/json", ...(isZipped && { "content-encoding": "gzip" }) },
    body: isZipped ? await promisify(gzip)(json) : json,
    timeoutMs,
  });
  return Number(asObject(asObject(parseJson(answer.toString())).partialSuccess).rejectedSpans) || 0;
}
