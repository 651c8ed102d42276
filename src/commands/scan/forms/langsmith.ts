import { asArray, asObject, type JsonObject } from "../../../core/index.ts";
import { decoded } from "../files/loose-json.ts";
import { type Form, type Piece, timeOf } from "./form.ts";
import { tracedCall, tracedRun } from "./traced.ts";

export const langsmith: Form = {
  name: "LangSmith",
  reads: "Runs of type `llm`, and root runs whose output has `messages`",
  fits: ({ run_type }) => typeof run_type === "string",
  read,
};

function read(run: JsonObject): Piece[] {
  const { id, trace_id: trace = id, inputs: input, outputs, error } = run;
  const step = { id, trace, time: timeOf(run.start_time), input, output: error ? undefined : outputs };
  if (run.run_type === "llm") {
    const options = asObject(asObject(decoded(run.extra)).invocation_params);
    return [tracedCall(step, "export `inputs` and `outputs`, and do not hide them", options)];
  }
  const within = asArray(run.child_runs).flatMap((each) => read(asObject(each)));
  // The steps of a graph each hold a part of the conversation, which would be judged out of its context.
  return run.parent_run_id ? within : [...within, ...tracedRun(step)];
}
