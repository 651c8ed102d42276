import { randomUUID } from "node:crypto";
import { messageOf } from "../../core/index.ts";
import type { Log } from "../log/log.ts";
import { NOTIFY_TIMEOUT_MS } from "../notify.ts";
import type { Board, BoardStore } from "./board.ts";
import type { Channel } from "./channels.ts";
import type { Condition } from "./condition.ts";
import { evaluate } from "./evaluate.ts";
import { type Delivery, type FiringAlert, type Notice, titleOf, type Undelivered } from "./state.ts";

interface Alerter {
  store: BoardStore;
  conditions: Condition[];
  channels: Channel[];
  log: Log;
}

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 300_000;
/** How long others leave a delivery to the process that took it, which may have died. */
const LEASE_MS = NOTIFY_TIMEOUT_MS * 3;
const MOST_WAITING = 200;

/** Evaluates the conditions, and delivers what is due. Any number of processes may do so at once. */
export async function runAlerts(alerter: Alerter): Promise<void> {
  await noteChanges(alerter);
  const results = await Promise.allSettled(alerter.channels.map((channel) => deliverDue(alerter, channel)));
  for (const result of results) if (result.status === "rejected") throw result.reason;
}

/** Everything that waits for a channel which has failed. */
export function undelivered({ outbox }: Board): Undelivered[] {
  return outbox.flatMap(({ notice, channel, attempts, error: own, due }) => {
    const error = own ?? outbox.find((other) => other.error && other.channel === channel)?.error;
    if (!error) return [];
    return { alert: notice.alert.id, status: notice.status, title: titleOf(notice), channel, attempts, error, due };
  });
}

async function noteChanges({ store, conditions, channels, log }: Alerter): Promise<void> {
  const { notices, dropped } = await store.update(async (board) => {
    const time = Date.now();
    const firing = await evaluate(conditions, board.firing, time);
    const notices = [
      ...without(board.firing, firing).map((alert): Notice => ({ id: randomUUID(), status: "resolved", alert, time })),
      ...without(firing, board.firing).map((alert): Notice => ({ id: randomUUID(), status: "firing", alert, time })),
    ];
    const outbox = channels.flatMap(({ name }) =>
      [
        ...board.outbox.filter(({ channel }) => channel === name),
        ...notices.map((notice) => ({ notice, channel: name, attempts: 0, due: time })),
      ].slice(-MOST_WAITING),
    );
    const dropped = board.outbox.filter((delivery) => !outbox.includes(delivery));
    Object.assign(board, { firing, outbox, checked: time });
    return { notices, dropped };
  });
  for (const notice of notices) logNotice(log, notice);
  for (const { notice, channel } of dropped) {
    const message = `alert dropped: ${titleOf(notice)}. The channel ${channel} was removed, or too many wait for it.`;
    log("error", "alert-dropped", message, { alert: notice.alert.id, channel });
  }
}

function logNotice(log: Log, notice: Notice): void {
  const { status, alert } = notice;
  const line = `alert ${status}: ${titleOf(notice)}.`;
  const fields = { alert: alert.id, status };
  if (status === "firing")
    log(alert.severity === "error" ? "error" : "warn", "alert", `${line} ${alert.message}`, fields);
  else log("info", "alert", line, fields);
}

function without(alerts: FiringAlert[], others: FiringAlert[]): FiringAlert[] {
  return alerts.filter(({ id }) => !others.some((other) => other.id === id));
}

/** Stops at the first failure, so that a channel which hangs costs one timeout. */
async function deliverDue({ store, log }: Alerter, channel: Channel): Promise<void> {
  const take = (): Promise<Delivery | undefined> => store.update((board) => takeNext(board, channel.name));
  for (let taken = await take(); taken; taken = await take()) {
    const { notice, attempts } = taken;
    const error = await channel.deliver(notice).then(() => undefined, messageOf);
    const due = Date.now() + Math.min(FIRST_RETRY_MS * 2 ** (attempts - 1), LONGEST_RETRY_MS);
    await store.update((board) => {
      board.outbox = board.outbox.flatMap((each) => {
        if (each.notice.id !== notice.id || each.channel !== channel.name) return [each];
        return error ? [{ ...each, error, due }] : [];
      });
    });
    if (!error) continue;
    const message = `alert not delivered to ${channel.name}: ${error}. It will be tried again: ${titleOf(notice)}.`;
    return log("error", "alert-undelivered", message, { alert: notice.alert.id, channel: channel.name, attempts });
  }
}

/** The notices of one alert keep their order. Others may pass them, so that one which is refused blocks nothing else. */
function takeNext({ outbox }: Board, channel: string): Delivery | undefined {
  const now = Date.now();
  const own = outbox.filter((delivery) => delivery.channel === channel);
  const isFirst = (delivery: Delivery): boolean =>
    own.find(({ notice }) => notice.alert.id === delivery.notice.alert.id) === delivery;
  const [next] = own.filter((each) => each.due <= now && isFirst(each)).sort((a, b) => a.attempts - b.attempts);
  return next && Object.assign(next, { attempts: next.attempts + 1, due: now + LEASE_MS });
}
