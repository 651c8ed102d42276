import { randomUUID } from "node:crypto";
import type { Command } from "commander";
import { buildReport, type Item, messageOf, type Report, UsageError } from "../core/index.ts";
import { createSender } from "../http/index.ts";
import { type Channel, createChannels, type Problem } from "../monitor/index.ts";
import { paragraph, toned, type View } from "../report/index.ts";
import { loadConfig } from "./config/load.ts";
import { addConfigOption } from "./options.ts";
import { addFormatOptions, publish } from "./output.ts";

interface AlertFlags {
  config?: string;
}

const TEST_ALERT: Problem = {
  id: "test",
  title: "This is a test",
  message: "Alerts from failloud arrive here.",
  severity: "warning",
};

export function define(command: Command): void {
  addFormatOptions(addConfigOption(command))
    .requiredOption("--test", "send a test alert to every channel")
    .action(alert);
}

async function alert(flags: AlertFlags): Promise<void> {
  const { to = [] } = (await loadConfig(flags.config)).alerts ?? {};
  if (to.length === 0) {
    throw new UsageError("There is no channel to test. Add a webhook, slack, ntfy or command under `alerts.to`.");
  }
  const sender = createSender();
  const items = await Promise.all(createChannels(to, sender.send).map(test));
  await sender.close();
  publish(buildReport("alert", items), alertView, flags);
}

async function test(channel: Channel): Promise<Item> {
  const time = Date.now();
  const alert = { ...TEST_ALERT, since: time };
  try {
    await channel.deliver({ id: randomUUID(), status: "test", alert, time });
    return { id: channel.name, verdict: "pass", findings: [] };
  } catch (error) {
    return { id: channel.name, verdict: "fail", findings: [], reason: messageOf(error) };
  }
}

function alertView({ items }: Report): View {
  const blocks = items.map(({ id, verdict, reason = "delivered" }) =>
    paragraph(toned(verdict, verdict), ` ${id}: ${reason}`),
  );
  return { sections: [{ blocks }] };
}
