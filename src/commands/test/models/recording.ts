import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import {
  asObject,
  blankReply,
  decodeText,
  type ModelRequest,
  messageOf,
  parseJson,
  type Reply,
  replaceKeys,
  UsageError,
} from "../../../core/index.ts";
import { credentialsOf } from "../../../guard/index.ts";
import type { ModelCall } from "../../../harness/index.ts";
import { differenceFrom, fingerprintOf, portsIn, withoutPorts, withPorts } from "./fingerprint.ts";
import { type Model, observeCalls, offlineModel } from "./model.ts";

const VERSION = 1;
export const RECORD_AGAIN = "Record it with `failloud test --record`, or in TypeScript with { record: true }.";

const RecordedReply = z.object({
  text: z.string(),
  reasoning: z.string().optional(),
  refusal: z.string().optional(),
  calls: z.array(z.object({ id: z.string().optional(), name: z.string(), arguments: z.string() })),
  finish: z.enum(["stop", "calls", "length", "filtered", "paused", "failed", "other"]).optional(),
  inputTokens: z.number().optional(),
  outputTokens: z.number().optional(),
});
const RecordedRun = z.array(z.object({ request: z.array(z.string()), reply: RecordedReply }));
const RecordingFile = z.object({ version: z.literal(VERSION), scenarios: z.record(z.string(), z.array(RecordedRun)) });

/** The model calls of one trial. */
export type RecordedRun = z.output<typeof RecordedRun>;
/** By the id of the scenario. */
export type Recording = Map<string, RecordedRun[]>;

/** A file that does not exist yet holds no runs. */
export function readRecording(path: string): Recording {
  let json: unknown;
  try {
    if (!existsSync(path)) return new Map();
    json = parseJson(decodeText(readFileSync(path)));
  } catch (error) {
    throw new UsageError(`Cannot read the recording ${path}: ${messageOf(error)}. Check the path.`);
  }
  const { data } = RecordingFile.safeParse(json);
  if (data) return new Map(Object.entries(data.scenarios));
  const isNewer = Number(asObject(json).version) > VERSION;
  throw new UsageError(
    isNewer
      ? `${path} was recorded by a later failloud. Upgrade it.`
      : `${path} is not a recording of version ${VERSION}. Move it away. ${RECORD_AGAIN}`,
  );
}

export function writeRecording(path: string, recording: Recording): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${JSON.stringify({ version: VERSION, scenarios: Object.fromEntries(recording) }, null, 2)}\n`);
  } catch (error) {
    throw new UsageError(`Cannot write the recording ${path}: ${messageOf(error)}. Choose another path.`);
  }
}

/** Makes `model` add its replies to `run`. No prompt or header is kept, nor a key that a reply repeats. */
export function recordInto(run: RecordedRun, model: Model, knownSecrets: string[]): Model {
  const { send } = model;
  model.send = (sent) =>
    observeCalls(send, (call, reply) => {
      if (!reply) return;
      const request = asSent(call);
      if (reply.error || reply.stream?.terminated === false) {
        model.whyInconclusive = `A reply of the model was broken, and cannot be replayed. ${RECORD_AGAIN}`;
      }
      const headers = Object.fromEntries(Object.entries(sent.headers).map(([name, value]) => [name, String(value)]));
      const secrets = [...knownSecrets, ...credentialsOf({ url: sent.url, headers })];
      const withoutKeys = (text: string): string => replaceKeys(text, secrets, "[key]");
      // In a replay, the model's earlier turns come back as they were recorded.
      const turns = request.turns.map((turn) =>
        turn.role === "assistant" ? { ...turn, text: withoutKeys(turn.text) } : turn,
      );
      const ports = portsIn(request);
      const clean = rewrite(reply, (text) => withoutKeys(withoutPorts(text, ports)));
      run.push({ request: fingerprintOf({ ...request, turns }), reply: RecordedReply.parse(clean) });
    })(sent);
  return model;
}

/** Each recorded reply is given once, to the request that it was made for. Parallel calls may come in any order. */
export function replayedModel(run: RecordedRun): Model {
  const left = [...run];
  return offlineModel("replayed", async (call) => {
    const request = asSent(call);
    const differenceIn = differenceFrom(request);
    const index = left.findIndex((call) => differenceIn(call.request) === undefined);
    const [found] = index < 0 ? [] : left.splice(index, 1);
    if (!found)
      return `The recording no longer fits: ${changeIn(request, left[0] && differenceIn(left[0].request))}. ${RECORD_AGAIN}`;
    const ports = portsIn(request);
    return rewrite({ ...blankReply(), ...found.reply }, (text) => withPorts(text, ports));
  });
}

/** Calls that are written as text are recorded as text, in the requests as in the replies. */
function asSent({ dialect, body, path, request }: ModelCall): ModelRequest {
  return dialect.readRequest(body, path) ?? request;
}

function changeIn({ turns }: ModelRequest, line: number | undefined): string {
  if (line === undefined) return "the target made more model calls than it holds";
  const turn = turns[line - 2];
  const part = ["the model's name", "the list of tools"][line] ?? (turn && `message ${line - 1} (${turn.role})`);
  return part ? `${part} has changed` : "a request has fewer messages";
}

function rewrite(reply: Reply, change: (text: string) => string): Reply {
  const calls = reply.calls.map((call) => ({ ...call, arguments: change(call.arguments) }));
  const [text = "", reasoning = "", refusal = ""] = [reply.text, reply.reasoning, reply.refusal].map(change);
  return { ...reply, text, reasoning, refusal, calls };
}
