import type { LedgerOptions } from "./ledger.ts";
import type { Db } from "./tables.ts";

const DEFAULT_DAYS = 30;
const KEY = "retention";

/** How many days this process keeps calls. One that was given no number deletes nothing that another was told to keep. */
export async function retentionOf(db: Db, { retentionDays, command }: LedgerOptions): Promise<number> {
  if (retentionDays !== undefined) return retentionDays;
  const noted = await db.selectFrom("failloud_memories").select("value").where("key", "=", KEY).executeTakeFirst();
  if (noted) return Math.max(DEFAULT_DAYS, Number(noted.value));
  // The first release's `serve` notes no retention, and its alerts are the sign that it has been here.
  const alerts = db.selectFrom("failloud_state").select("key").where("key", "=", "alerts");
  return command === "run" && (await alerts.executeTakeFirst()) ? Infinity : DEFAULT_DAYS;
}

export async function noteRetention(db: Db, options: LedgerOptions): Promise<void> {
  const row = { key: KEY, value: String(await retentionOf(db, options)), until: Number.MAX_SAFE_INTEGER };
  const insert = db.insertInto("failloud_memories").values(row);
  await insert.onConflict((conflict) => conflict.column("key").doUpdateSet(row)).execute();
}
