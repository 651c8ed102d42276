import { type Exchange, type Finding, isError } from "../../../core/index.ts";
import { collect, type Send } from "../../../http/index.ts";
import {
  type AgentModel,
  type AgentResult,
  type AgentTool,
  headerMapOf,
  headersOf,
  runAgent,
} from "../../../library/index.ts";
import { observeCalls } from "../models/model.ts";
import { budgetOf, NOWHERE, type Observation, type Stages, type TrialContext } from "./context.ts";

/** Runs a scenario in `runAgent`, in this process and with no socket of its own. */
export async function runLoop(context: TrialContext): Promise<Observation> {
  const { scenario, stubs } = context;
  const { prompt = "", system, history, onToolFailure, output = {} } = scenario;
  const exchanges: Exchange[] = [];
  let whyInconclusive: string | undefined;
  const tools = (scenario.tools ?? []).map(
    ({ execute, parameters = { type: "object", properties: {} }, ...tool }): AgentTool => ({
      ...tool,
      parameters,
      execute(input, context) {
        if (stubs.has(tool.name)) return stubs.execute(tool.name);
        if (execute) return execute(input as never, context);
        whyInconclusive = `The model called ${tool.name}, which has no result in this scenario. Add one under \`fixtures\`.`;
        throw new Error(whyInconclusive);
      },
    }),
  );
  const send = observeCalls(context.sendToModel, ({ request }, reply) => exchanges.push({ request, reply }));

  const started = performance.now();
  const result = await runAgent({
    model: modelOf(context),
    prompt,
    system,
    history,
    tools,
    onToolFailure,
    output,
    budget: budgetOf(scenario),
    // A probe would take a reply of the script or the recording.
    guard: { ...context.settings, toolsProbe: false, fetch: fetchBy(send) },
    signal: context.session.signal,
  });
  return {
    ...stagesOf(result),
    ...findingsOf(result),
    exchanges,
    mostCalls: exchanges.length,
    seconds: (performance.now() - started) / 1000,
    ...(result.ok ? { text: result.text } : { failure: result.reason, complaints: [result.error.message] }),
    whyInconclusive,
  };
}

function modelOf({ suite: { model }, isModelReal }: TrialContext): AgentModel {
  const { url, name = "scripted", api, extraBody } = model;
  return isModelReal && url ? { ...model, url: url.href, name } : { url: NOWHERE, name, api, extraBody };
}

function fetchBy(send: Send): typeof fetch {
  return async (url, { method = "POST", headers, body, signal } = {}) => {
    const response = await send({
      url: new URL(String(url)),
      method,
      headers: headerMapOf(new Headers(headers)),
      body: body as Buffer,
      signal: signal as AbortSignal,
    });
    return new Response(await collect(response.body), {
      status: response.status,
      headers: headersOf(response.headers),
    });
  };
}

function stagesOf(result: AgentResult): Stages {
  if (result.output) {
    const { initialVerdict, shapingApplied, finalVerdict, disposition } = result.output;
    return {
      initial_verdict: initialVerdict,
      shaping_applied: shapingApplied,
      final_verdict: finalVerdict,
      disposition,
    };
  }
  // The policy classifies each reply before the output guard sees it, and may hold one back.
  const isHeld = !result.ok && result.reason === "rejected";
  const verdict = isHeld ? "fail" : "skipped";
  return {
    initial_verdict: verdict,
    shaping_applied: [],
    final_verdict: verdict,
    disposition: isHeld ? "suppressed" : "failed",
  };
}

/** The errors of a run that succeeded were mended on the way, and nothing of them was delivered. */
function findingsOf(result: AgentResult): Pick<Observation, "findings" | "causes"> {
  const findings = result.findings.filter((finding) => !isError(finding) && finding.rule !== "unknown-tool");
  if (result.ok) return { findings, causes: [] };
  const errors = result.findings.filter(isError);
  const isFatal = ({ rule }: Finding): boolean => rule === "runaway-loop";
  // A failed tool that the model was told of is not why the run ended.
  const isTold = ({ rule }: Finding): boolean => rule === "tool-failure" && result.reason !== "tool-failed";
  const causes = errors.filter((error) => !isFatal(error) && !isTold(error));
  const own = { severity: "error", message: result.error.message } as const;
  if (result.reason === "unknown-tool") findings.push({ ...own, rule: "unknown-tool" });
  if (result.reason === "bad-arguments") causes.push({ ...own, rule: "bad-tool-arguments" });
  return { findings: [...findings, ...errors.filter(isFatal)], causes };
}
