import { randomInt } from "node:crypto";
import type { Connection } from "./connect.ts";
import type { StateEntry, StateStore } from "./ledger.ts";
import { checkKind } from "./state-kinds.ts";
import type { Tables } from "./tables.ts";

const LAST_CHARACTER = "\u{10FFFF}";

export function stateStore({ read, write }: Connection): StateStore {
  return {
    get: <T>(key: string) =>
      read(async (db) => {
        const row = await db
          .selectFrom("failloud_state")
          .selectAll()
          .where("key", "=", encoded(key))
          .executeTakeFirst();
        return row && entryOf<T>(row);
      }),
    list: <T>(prefix: string) =>
      read(async (db) => {
        const rows = await db
          .selectFrom("failloud_state")
          .selectAll()
          .where("key", ">=", encoded(prefix))
          .where("key", "<", encoded(prefix) + LAST_CHARACTER)
          .orderBy("key")
          .execute();
        return rows.map(entryOf<T>);
      }),
    set: (key, value, version) =>
      write(async (db) => {
        checkKind(key);
        const row = { key: encoded(key), value: JSON.stringify(value) };
        if (version === undefined) {
          // Random, so that a version from before a delete does not match when the key is set again.
          const insert = db.insertInto("failloud_state").values({ ...row, version: randomInt(2 ** 47) });
          const result = await insert.onConflict((conflict) => conflict.doNothing()).executeTakeFirst();
          return result.numInsertedOrUpdatedRows === 1n;
        }
        const update = db.updateTable("failloud_state").set({ value: row.value, version: version + 1 });
        const result = await update.where("key", "=", row.key).where("version", "=", version).executeTakeFirst();
        return result.numUpdatedRows === 1n;
      }),
    delete: (key, version) =>
      write(async (db) => {
        const deletion = db.deleteFrom("failloud_state").where("key", "=", encoded(key)).where("version", "=", version);
        return (await deletion.executeTakeFirst()).numDeletedRows === 1n;
      }),
  };
}

/** A key may hold a caller's model name, and so characters that a database refuses. */
function encoded(key: string): string {
  return JSON.stringify(key).slice(1, -1);
}

function entryOf<T>({ key, value, version }: Tables["failloud_state"]): StateEntry<T> {
  return { key: JSON.parse(`"${key}"`), value: JSON.parse(value), version };
}
