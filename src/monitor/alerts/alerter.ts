import { randomUUID } from "node:crypto";
import { messageOf } from "../../core/index.ts";
import { isAhead } from "../../ledger/index.ts";
import type { Log } from "../log/log.ts";
import { NOTIFY_TIMEOUT_MS } from "../notify.ts";
import type { Channel } from "./channels.ts";
import type { Condition } from "./condition.ts";
import { evaluate } from "./evaluate.ts";
import { type AlertMessage, type Delivery, type FiringAlert, titleOf, type Undelivered } from "./state.ts";
import type { AlertStore, StoredAlerts } from "./store.ts";

export interface Alerter {
  store: AlertStore;
  conditions: Condition[];
  channels: Channel[];
  log: Log;
}

const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 300_000;
/** How long others leave a delivery to the process that took it, which may have died. */
const LEASE_MS = NOTIFY_TIMEOUT_MS * 3;
const MAX_WAITING = 200;

/** Evaluates the conditions, and delivers what is due. Any number of processes may do so at once. */
export async function runAlerts(alerter: Alerter): Promise<void> {
  await queueChanges(alerter);
  const results = await Promise.allSettled(alerter.channels.map((channel) => deliverDue(alerter, channel)));
  for (const result of results) if (result.status === "rejected") throw result.reason;
}

/** Everything that waits for a channel which has failed. */
export function undelivered({ outbox }: StoredAlerts): Undelivered[] {
  return outbox.flatMap(({ notice: message, channel, attempts, error: own, due }) => {
    const error = own ?? outbox.find((other) => other.error && other.channel === channel)?.error;
    if (!error) return [];
    const { id, scope } = message.alert;
    return { alert: id, status: message.status, title: titleOf(message), scope, channel, attempts, error, due };
  });
}

async function queueChanges({ store, conditions, channels, log }: Alerter): Promise<void> {
  const { messages, dropped } = await store.update(async (stored) => {
    const time = Date.now();
    const firing = await evaluate(conditions, stored.firing, time);
    const messages = [
      ...without(stored.firing, firing).map(
        (alert): AlertMessage => ({ id: randomUUID(), status: "resolved", alert, time }),
      ),
      ...without(firing, stored.firing).map(
        (alert): AlertMessage => ({ id: randomUUID(), status: "firing", alert, time }),
      ),
    ];
    const outbox = channels.flatMap(({ name }) =>
      [
        ...stored.outbox.filter(({ channel }) => channel === name),
        ...messages.map((message) => ({ notice: message, channel: name, attempts: 0, due: time })),
      ].slice(-MAX_WAITING),
    );
    const dropped = stored.outbox.filter((delivery) => !outbox.includes(delivery));
    Object.assign(stored, { firing, outbox, checked: time });
    return { messages, dropped };
  });
  for (const message of messages) logMessage(log, message);
  for (const { notice: message, channel } of dropped) {
    const line = `alert dropped: ${titleOf(message)}. The channel ${channel} was removed, or too many wait for it.`;
    log("error", "alert-dropped", line, { alert: message.alert.id, channel });
  }
}

function logMessage(log: Log, message: AlertMessage): void {
  const { status, alert } = message;
  const line = `alert ${status}: ${titleOf(message)}.`;
  const fields = { alert: alert.id, status, id: alert.call };
  if (status === "firing")
    log(alert.severity === "error" ? "error" : "warn", "alert", `${line} ${alert.message}`, fields);
  else log("info", "alert", line, fields);
}

function without(alerts: FiringAlert[], others: FiringAlert[]): FiringAlert[] {
  return alerts.filter(({ id }) => !others.some((other) => other.id === id));
}

/** Stops at the first failure, so that a channel which hangs costs one timeout. */
async function deliverDue({ store, log }: Alerter, channel: Channel): Promise<void> {
  const take = (): Promise<Delivery | undefined> => store.update((stored) => takeNext(stored, channel.name));
  for (let taken = await take(); taken; taken = await take()) {
    const { notice: message, attempts } = taken;
    const error = await channel.deliver(message).then(() => undefined, messageOf);
    const due = Date.now() + Math.min(FIRST_RETRY_MS * 2 ** (attempts - 1), MAX_RETRY_MS);
    await store.update((stored) => {
      stored.outbox = stored.outbox.flatMap((each) => {
        if (each.notice.id !== message.id || each.channel !== channel.name) return [each];
        return error ? [{ ...each, error, due }] : [];
      });
    });
    if (!error) continue;
    const line = `alert not delivered to ${channel.name}: ${error}. It will be tried again: ${titleOf(message)}.`;
    return log("error", "alert-undelivered", line, { alert: message.alert.id, channel: channel.name, attempts });
  }
}

/** The messages of one alert keep their order. Others may pass them, so that one which is refused blocks nothing else. */
function takeNext({ outbox }: StoredAlerts, channel: string): Delivery | undefined {
  const now = Date.now();
  const own = outbox.filter((delivery) => delivery.channel === channel);
  const isFirst = (delivery: Delivery): boolean =>
    own.find((each) => each.notice.alert.id === delivery.notice.alert.id) === delivery;
  const isDue = ({ due }: Delivery): boolean => due <= now || isAhead(due - MAX_RETRY_MS, now);
  const [next] = own.filter((each) => isDue(each) && isFirst(each)).sort((a, b) => a.attempts - b.attempts);
  return next && Object.assign(next, { attempts: next.attempts + 1, due: now + LEASE_MS });
}
