import { Cron } from "croner";
import { messageOf, UsageError } from "../../core/index.ts";

export interface CronSchedule {
  cron: string;
  timezone: string;
}

/** `every` is in seconds. Its ticks fall on multiples of it since 1970, so replicas agree on them. */
export type Schedule = { every: number } | CronSchedule;

const CRON_FIX = 'Give minute, hour, day, month and weekday, in quotes: "*/15 * * * *" is every 15 minutes.';

/** The first tick after `time`, or `Infinity` when none is left. */
export function nextTick(schedule: Schedule, time: number): number {
  if ("every" in schedule) return (Math.floor(time / (schedule.every * 1000)) + 1) * schedule.every * 1000;
  return new Cron(schedule.cron, { timezone: schedule.timezone }).nextRun(new Date(time))?.getTime() ?? Infinity;
}

export function checkCron(cron: string): string {
  let next: number;
  try {
    // The library would take a date, or a seventh field for the year, and a schedule that ends cannot watch anything.
    if (!/^\s*(?:@\w+|[^\s:]+(?:\s+[^\s:]+){4,5})\s*$/.test(cron)) throw new Error("it needs five fields");
    next = nextTick({ cron, timezone: "UTC" }, Date.now());
  } catch (error) {
    const why = messageOf(error).replace(/^CronPattern: |\.$/g, "");
    throw new UsageError(`This is no cron schedule: ${why}. ${CRON_FIX}`);
  }
  if (next === Infinity) throw new UsageError(`This day never comes. ${CRON_FIX}`);
  return cron;
}

export function checkTimezone(timeZone: string): string {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    throw new UsageError("There is no such time zone. Use an IANA name, such as Europe/Oslo or UTC.");
  }
}
