import { asArray, asObject, asString, isObject, type JsonObject } from "../../../core/index.ts";
import { decoded } from "../files/loose-json.ts";
import { type Form, type Piece, timeOf } from "./form.ts";
import { CONVENTIONS } from "./otlp-conventions.ts";
import { tracedCall } from "./traced.ts";

const FIX = "turn on the capture of message content in the instrumentation";

export const otlp: Form = {
  name: "OpenTelemetry",
  reads: "OTLP spans as JSON, in the conventions of GenAI, OpenInference, OpenLLMetry or the AI SDK",
  fits: (record) =>
    Array.isArray(record.resourceSpans ?? record.scopeSpans) ||
    (isObject(record.attributes) && isObject(record.context)),
  read(record) {
    // An SDK's console exporter writes each span by itself, with plain attributes.
    if (!(record.resourceSpans ?? record.scopeSpans)) {
      const { trace_id: trace, span_id: id } = asObject(record.context);
      return callIn(asObject(record.attributes), { id, trace, time: timeOf(record.start_time) });
    }
    // Tempo lists the resources under another name, so they come one by one.
    return listsIn([record, ...listsIn([record], "resourceSpans")], "scopeSpans")
      .flatMap((scope) => listsIn([scope], "spans"))
      .sort((a, b) => Number(a.startTimeUnixNano) - Number(b.startTimeUnixNano))
      .flatMap((span) => {
        // The conventions allow the messages in an event too.
        const attributes = plain(listsIn([...listsIn([span], "events"), span], "attributes"));
        const time = timeOf(Math.floor(Number(span.startTimeUnixNano) / 1e6));
        const hasGap = Number(span.droppedAttributesCount) > 0;
        return callIn(attributes, { id: span.spanId, trace: span.traceId, time }).map((call) => ({ ...call, hasGap }));
      });
  },
};

function listsIn(parents: JsonObject[], key: string): JsonObject[] {
  return parents.flatMap((parent) => asArray(parent[key]).map(asObject));
}

function plain(pairs: JsonObject[]): JsonObject {
  return Object.fromEntries(pairs.map(({ key, value }) => [key, plainValue(value)]));
}

function plainValue(value: unknown): unknown {
  const { arrayValue, kvlistValue, intValue } = asObject(value);
  if (arrayValue) return asArray(asObject(arrayValue).values).map(plainValue);
  if (kvlistValue) return plain(listsIn([asObject(kvlistValue)], "values"));
  return intValue === undefined ? Object.values(asObject(value))[0] : Number(intValue);
}

function callIn(attributes: JsonObject, span: { id: unknown; trace: unknown; time: number | undefined }): Piece[] {
  const kind = asString(
    attributes["openinference.span.kind"] ??
      attributes["ai.operationId"] ??
      attributes["gen_ai.operation.name"] ??
      attributes["llm.request.type"],
  );
  // An agent's own span has its question and its answer, without the steps between them.
  if (kind && !/^(?:LLM|chat|(?:text_)?completion|generate_content|ai\..*\.do(?:Generate|Stream))$/.test(kind))
    return [];
  const calls = CONVENTIONS.map((read) => read(attributes));
  const { messages, output, ...more } = calls.find(({ messages }) => asArray(messages).length > 0) ?? {};
  if (!kind && !messages) return [];
  const options = {
    ...asObject(decoded(attributes["llm.invocation_parameters"])),
    model: attributes["gen_ai.request.model"] ?? attributes["llm.model_name"],
    max_tokens: attributes["gen_ai.request.max_tokens"],
    ...more,
  };
  const isHidden = attributes["input.value"] === "__REDACTED__";
  return [tracedCall({ ...span, input: isHidden ? undefined : messages, output }, FIX, options)];
}
