import { plural } from "../../core/index.ts";
import { type Markup, markup, prose } from "../../report/index.ts";
import { isToolAlert } from "../alerts/broken-tool.ts";
import { callLink } from "../links.ts";
import type { Status } from "../status.ts";
import { badge, SEVERITY_TONES, type Tone } from "./parts.ts";
import { ago } from "./time.ts";

/** What is wrong with the alerts and the ledger. Nothing, when all is well. */
export function needsAttention({ alerts, ledger, time: now }: Status): Markup {
  const items = [
    !ledger.reachable &&
      entry(
        "fail",
        "ledger down",
        ledger.error ?? "The ledger cannot be reached",
        markup`Calls are still relayed${ledger.queued > 0 && `, and ${plural(ledger.queued, "waits", "wait")} to be stored`}. Check the database, its disk and <code>ledger.url</code>.`,
      ),
    ledger.lost > 0 &&
      entry(
        "inconclusive",
        "records lost",
        `${plural(ledger.lost, "call")} could not be stored since this process started`,
        markup`Nothing on these pages includes them. Check that the database is up and keeps pace.`,
      ),
    ...alerts.firing
      .filter((alert) => !isToolAlert(alert))
      .map(({ title, message, since, severity, call }) =>
        entry(
          SEVERITY_TONES[severity],
          "alert firing",
          title,
          markup`${prose(message)} Began ${ago(since, now)}. ${call && markup`<a href="${callLink(call)}">The latest call</a>`}`,
        ),
      ),
    ...alerts.undelivered.map(({ title, channel, attempts, error }) =>
      entry(
        "fail",
        "undelivered",
        title,
        markup`Not delivered to ${channel} after ${plural(attempts, "attempt")}: ${error}. It will be tried again. Check the channel with <code>failloud alert --test</code>.`,
      ),
    ),
  ].filter((item) => item !== false);
  return markup`${items.length > 0 && markup`<ul class="panel attention" aria-label="Needs attention">${items}</ul>`}`;
}

function entry(tone: Tone, label: string, title: string, text: Markup): Markup {
  return markup`<li>${badge(tone, label)}<div><b>${title}</b><p>${text}</p></div></li>`;
}

export function alertsNote({ alerts, time: now }: Status): Markup {
  const where =
    alerts.channels.length > 0
      ? markup`Alerts go to ${alerts.channels.join(", ")}.`
      : markup`Alerts reach nobody: add a channel under <code>alerts.to</code> in failloud.yaml.`;
  return markup`${where} ${alerts.checked !== undefined && markup`They were last checked ${ago(alerts.checked, now)}.`}`;
}
