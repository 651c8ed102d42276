import { blocks, type Reply, untilAborted } from "../core/index.ts";
import { promptedTools } from "../judge/index.ts";
import { liftReply } from "../wire/index.ts";
import type { Call } from "./call.ts";
import { asker, probeKey } from "./probe-request.ts";
import type { JudgedReply } from "./result.ts";
import { probeSeverity, type ToolsVerdict, withVerdict } from "./tools-probe.ts";
import type { ChainLink } from "./upstream.ts";

type Verdict = ToolsVerdict | Promise<ToolsVerdict> | undefined;

/** The rules' findings on a finished reply, and the probe's where the rules cannot tell. */
export async function judge(call: Call, target: ChainLink, sent: Reply): Promise<JudgedReply> {
  const { request, settings, time, probe } = call;
  const reply = liftReply(request, sent);
  const { findings, crashes, unjudged } = await call.judges.reply({ request, reply, time }, settings, call.weight);
  await remember(call, target, reply);
  if (sent.calls.length > 0) probe?.sawCall(probeKey(call, target));
  const known = findings.some(blocks) ? undefined : toolsVerdict(call, target, reply);
  // A probe is shared, so it goes on when a client leaves. That client's call must not wait for it.
  const verdict = known instanceof Promise ? await untilAborted(call.incoming.signal, () => known) : known;
  return { reply, crashes, unjudged, findings: withVerdict(findings, verdict, settings) };
}

/** Before the client has the reply, since it may go on from it at once. */
export async function remember(call: Call, target: ChainLink, reply: Reply): Promise<void> {
  await Promise.all([call.route.sawReply(target, reply), call.history.keep(call, call.request, reply)]);
}

/** The probe's verdict, if a stream has to wait for it. */
export function blockingVerdict(call: Call, target: ChainLink, reply: Reply): Verdict {
  return probeSeverity(call.settings) === "error" ? toolsVerdict(call, target, reply) : undefined;
}

/** Whether tools reach this upstream's model. `undefined` when the reply gives no reason to ask. */
function toolsVerdict(call: Call, target: ChainLink, reply: Reply): Verdict {
  const isProse = reply.calls.length === 0 && reply.serverActions.length === 0 && reply.finish !== "paused";
  if (!isProse || promptedTools(call.request).length === 0) return undefined;
  return call.probe?.verdict(probeKey(call, target), asker(call, target), target.toolsProven);
}
