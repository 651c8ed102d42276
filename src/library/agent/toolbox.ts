import {
  type Budget,
  clip,
  type Finding,
  isBlank,
  isObject,
  messageOf,
  parseJson,
  type Tool,
  type ToolCall,
  type ToolResult,
  untilAborted,
} from "../../core/index.ts";
import { broken, contractFor, type Failure, labelFor, type ToolContract } from "../../judge/index.ts";
import type { AgentTool } from "../tools/tool.ts";
import { ToolFailure } from "../tools/tool-failure.ts";
import { type RunTool, runnerOf, shortfallOf } from "./checked-tool.ts";
import type { AgentOptions } from "./options.ts";
import { type Parameters, parametersOf, type Validation } from "./parameters.ts";
import { type AgentToolCall, Stop, type ToolOutcome } from "./result.ts";

interface Entry {
  tool: AgentTool;
  contract: ToolContract;
  run: RunTool;
  parameters: Parameters;
}

/** One call, vetted and ready. */
interface VettedCall extends Entry {
  call: ToolCall;
  record: AgentToolCall;
  validation: Validation;
}

/** What a round needs from its run. */
interface Run {
  budget: Budget;
  signal: AbortSignal;
  toolCalls: AgentToolCall[];
}

/** The tools of one run, each of them checked. */
export class Toolbox {
  /** How each result so far ended, for the rules, which would otherwise have to guess from its text. */
  readonly results: { failure?: Failure }[] = [];
  readonly #entries = new Map<string, Entry>();
  readonly #stopsAtFailure: boolean;
  #round = 0;

  constructor({ tools = [], guard, onToolFailure }: AgentOptions, onFinding: (finding: Finding) => void) {
    for (const tool of tools) {
      const contract = contractFor(guard?.tools, tool.name) ?? {};
      this.#entries.set(tool.name, {
        tool,
        contract,
        run: runnerOf(tool, contract, onFinding),
        parameters: parametersOf(tool),
      });
    }
    this.#stopsAtFailure = onToolFailure !== "tell-model";
  }

  get definitions(): Tool[] {
    return Array.from(this.#entries, ([name, { tool, parameters }]) => ({
      name,
      description: tool.description,
      parameters: parameters.jsonSchema,
    }));
  }

  /** Runs one round. Every call is vetted before any runs, and all have ended before a failure ends the run. */
  async runRound(calls: ToolCall[], run: Run): Promise<ToolResult[]> {
    const round = ++this.#round;
    const asked = calls.map((call) => ({ call, record: recordOf(call, round) }));
    run.toolCalls.push(...asked.map(({ record }) => record));

    const vetted: VettedCall[] = [];
    for (const { call, record } of asked) {
      const entry = this.#entryFor(call);
      const validation = await untilAborted(run.signal, () => vet(entry.parameters, record.input));
      if ("problem" in validation && this.#stopsAtFailure) {
        const message = `The model called ${call.name} with arguments that break its schema, so no tool of that round ran.`;
        throw new Stop("bad-arguments", new Error(message, { cause: validation.problem }));
      }
      vetted.push({ ...entry, call, record, validation });
    }

    run.budget.spendRound();
    const results = await Promise.all(vetted.map((each) => execute(each, run)));
    for (const { record } of vetted) {
      if (record.outcome === "failed" && this.#stopsAtFailure) throw new Stop("tool-failed", record.error);
    }
    this.results.push(...results);
    return results;
  }

  #entryFor({ name }: ToolCall): Entry {
    const entry = this.#entries.get(name);
    if (entry) return entry;
    const offered = [...this.#entries.keys()].join(", ") || "none";
    throw new Stop(
      "unknown-tool",
      `The model called ${JSON.stringify(clip(name, 80))}, which is not one of its tools (${offered}).`,
    );
  }
}

function recordOf({ name, arguments: json }: ToolCall, round: number): AgentToolCall {
  return { tool: name, input: isBlank(json) ? {} : (parseJson(json) ?? json), round, outcome: "not-run" };
}

async function vet(parameters: Parameters, input: unknown): Promise<Validation> {
  try {
    return isObject(input) ? await parameters.validate(input) : { problem: "they are not a JSON object" };
  } catch (error) {
    return { problem: `the schema threw on them: ${messageOf(error)}` };
  }
}

/** Gives what the model is to be told. The record is true at every moment, since the run may be cut off at any. */
async function execute(
  { call, record, tool, contract, run, validation }: VettedCall,
  { budget, signal }: Run,
): Promise<ToolResult & { failure?: Failure }> {
  const result = { role: "tool", call, tool: tool.name } as const;
  if ("problem" in validation) {
    const failure = broken("contract", "its arguments are wrong");
    const text = `${labelFor(failure)}\n\nThe arguments are wrong: ${clip(validation.problem, 1000)}`;
    return { ...result, text, flagged: true, failure };
  }
  const note = (outcome: ToolOutcome): void => void Object.assign(record, outcome);
  try {
    const { output, text } = await untilAborted(signal, (own) => {
      note({ outcome: "aborted" });
      return run(validation.input, { signal: own, budget });
    });
    note({ outcome: "succeeded", output });
    return { ...result, text, failure: shortfallOf(tool, contract, { ...result, text }) };
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    note({ outcome: "failed", error });
    return { ...result, text: error.message, flagged: true, failure: broken(error.kind, "its check failed") };
  }
}
