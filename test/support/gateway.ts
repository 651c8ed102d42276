import { onTestFinished } from "vitest";
import type { CallRecord } from "../../src/core/record.ts";
import { createPolicy, type PolicyOptions } from "../../src/guard/policy.ts";
import { DEFAULT_SETTINGS, type GuardSettings } from "../../src/guard/settings.ts";
import { type Script, startScriptedModel } from "../../src/harness/scripted-model.ts";
import { createSender } from "../../src/http/client.ts";
import { type ListenOptions, startGateway } from "../../src/http/server.ts";

/** A scripted model that is closed when the test ends. */
export async function model(script: Script) {
  const started = await startScriptedModel(script);
  onTestFinished(started.close);
  return started;
}

export const at = ({ url }: { url: string }) => ({ url: new URL(url) });

/** A gateway in front of `primary`, on a real socket, closed when the test ends. */
export async function gateway(
  primary: { url: string } | undefined,
  settings: Partial<GuardSettings> = {},
  listening?: ListenOptions,
  more: Pick<PolicyOptions, "shared" | "canary"> = {},
) {
  const records: CallRecord[] = [];
  const sender = createSender();
  const handle = createPolicy(
    { ...DEFAULT_SETTINGS, ...settings },
    { send: sender.send, record: (record) => records.push(record), ...more },
  );
  const listener = await startGateway(
    (incoming, outgoing) => handle(incoming, outgoing, primary && at(primary)),
    listening,
  );
  onTestFinished(async () => {
    await Promise.all([listener.close(), sender.close()]);
  });
  return { url: listener.url, records };
}
