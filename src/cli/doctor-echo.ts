import { echo, echoView } from "../commands/doctor/index.ts";
import { UsageError } from "../core/index.ts";
import { createSender } from "../http/index.ts";
import { type HopFlags, hopsOf } from "./doctor-hops.ts";
import { publish, say } from "./output.ts";
import { Progress } from "./progress.ts";

export interface EchoFlags extends HopFlags {
  echo?: boolean;
  port?: number;
  timeout: number;
}

const QUIET_MS = 2000;

export async function doctorEcho(urls: string[], flags: EchoFlags): Promise<void> {
  const [hop] = urls.length === 1 ? hopsOf(urls, flags, process.env) : [];
  if (!hop) throw new UsageError("--echo takes one URL, your proxy's: failloud doctor PROXY_URL --model NAME --echo");
  if (hop.variable) say(`the key in ${hop.variable} goes to ${hop.url.origin}`);

  const sender = createSender();
  const progress = new Progress(QUIET_MS);
  try {
    const report = await echo(hop, {
      send: sender.send,
      port: flags.port,
      waitSeconds: flags.timeout,
      onListening(url) {
        say(`standing in as the upstream at ${url}`);
        say(`point the proxy's upstream for ${hop.model} at it (or at ${url}/v1), with any key, and restart the proxy`);
        say(`waiting up to ${flags.timeout} seconds for a request to come through`);
      },
      onCheck: (id) => progress.show(() => `checking ${id}`),
    }).finally(progress.clear);
    publish(report, echoView, flags);
    if (report.api) say("done: point the proxy back at its real upstream");
  } finally {
    await sender.close();
  }
}
