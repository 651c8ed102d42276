import { asArray, asObject, type JsonObject } from "../../../core/index.ts";
import { decoded } from "../files/loose-json.ts";
import { type Form, field, type Piece, timeOf } from "./form.ts";
import { tracedCall, tracedRun } from "./traced.ts";

export const langfuse: Form = {
  name: "Langfuse",
  reads: "Observations or traces, from the UI, the API or blob storage",
  fits: (record) =>
    field(record, "traceId")
      ? typeof record.type === "string" && field(record, "startTime") !== undefined
      : "input" in record && "timestamp" in record && (field(record, "projectId") ?? record.bookmarked) !== undefined,
  read,
};

function read(record: JsonObject): Piece[] {
  const { id, input, output, type, name } = record;
  const time = timeOf(field(record, "startTime") ?? record.timestamp);
  const step = { id, trace: field(record, "traceId") ?? id, time, input, output };
  if (`${type}`.toUpperCase() !== "GENERATION") {
    const within = asArray(record.observations).flatMap((each) => read(asObject(each)));
    return field(record, "parentObservationId") ? within : [...within, ...tracedRun(step)];
  }
  if (/embedding/i.test(`${name}`)) return [];
  const call = record.level === "ERROR" ? { ...step, output: undefined } : step;
  const options = {
    ...asObject(decoded(field(record, "modelParameters"))),
    model: record.model ?? record.provided_model_name,
  };
  return [tracedCall(call, "export the fields `input` and `output`", options)];
}
