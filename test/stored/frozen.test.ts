import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, it } from "vitest";
import { hashOf } from "../../src/changes/target.ts";
import { MIGRATIONS } from "../../src/ledger/migrations.ts";
import { STATE_KINDS } from "../../src/ledger/state-kinds.ts";
import { databaseAt, ledgerAt } from "../ledger/support.ts";
import { folderWith, ROOT } from "../support/cli.ts";
import { fixture, restore } from "./support.ts";

const freshPath = () => join(folderWith(), "ledger.db");
const newest = () => fixture("ledger", MIGRATIONS.length).rows;

async function schemaAt(path: string) {
  await (await ledgerAt(path)).close();
  const { db } = await databaseAt(path);
  const { rows } = await sql`select type, name, sql from sqlite_master order by name`.execute(db);
  return rows.map((row) => ({ ...row, sql: row.sql?.replace(/\s+/g, " ") }));
}

it.each([
  [1, "ledger", "7f6cf0ec2fb5d841"],
  [1, "files", "ceff26b3893eda89"],
  [2, "ledger", "0e6160b6573b95f6"],
  [2, "changes", "f1c8066b67838c25"],
])("keeps format-%i/%s.json as it was released", (format, name, hash) => {
  expect(hashOf(JSON.stringify(fixture(name, format))).slice(0, 16), "See README.md in this folder.").toBe(hash);
});

it("gives a stored ledger the same tables as a new one, and has a row of each", async () => {
  const fresh = await schemaAt(freshPath());
  for (let format = 1; format <= MIGRATIONS.length; format++) {
    const stored = freshPath();
    await restore(stored, format);
    expect(await schemaAt(stored)).toEqual(fresh);
  }
  const rows = newest();
  for (const { type, name } of fresh) if (type === "table") expect(rows[name]?.length ?? 0, name).toBeGreaterThan(0);
});

it("has a record of each kind, and the ledger takes no other kind", async () => {
  const keys = newest().failloud_state.map(({ key }) => key);
  const leases = [/^lease\/once\//, /^lease\/changes\/\w+$/, /^lease\/changes\/\w+\/job\//];
  for (const kind of [...Object.values(STATE_KINDS), ...leases])
    expect(keys).toContainEqual(expect.stringMatching(kind));
  await expect((await ledgerAt(freshPath())).state.set("stranger", 1, undefined)).rejects.toThrow("STATE_KINDS");
});

it.each(["stage", "decision"])("has a change with each %s", (field) => {
  const surface = readFileSync(join(ROOT, "test/surface.txt"), "utf8");
  const [, statuses] = new RegExp(`^stored change.${field}.status is one of: (.+)`, "m").exec(surface);
  const changes = newest().failloud_state.filter(({ key }) => STATE_KINDS.change.test(key));
  const stored = changes.map(({ value }) => JSON.stringify(JSON.parse(value)[field]?.status));
  expect(stored).toEqual(expect.arrayContaining(statuses.split("; ")));
});
