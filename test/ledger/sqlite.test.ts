import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { fileTarget, once, openChanges } from "../../src/changes.ts";
import { openLedger, readLedger } from "../../src/ledger/open.ts";
import { folderWith, startProgram } from "../support/cli.ts";
import { ledgerSuite } from "./suite.ts";
import { allCalls, callOf, databaseAt, importOfOpenLedger, ledgerAt, store } from "./support.ts";

const freshPath = () => join(folderWith(), "ledger.db");

describe("on SQLite, the ledger", () => ledgerSuite(freshPath));

it("keeps its folder out of git, and its file from other users", async () => {
  const folder = join(folderWith(), ".failloud");
  await ledgerAt(join(folder, "ledger.db"));
  expect(readFileSync(join(folder, ".gitignore"), "utf8")).toBe("*\n");
  expect(statSync(join(folder, "ledger.db")).mode & 0o777).toBe(0o600);
});

it("leaves a file of a newer format byte for byte", async () => {
  const path = freshPath();
  const { db, close } = await databaseAt(path);
  await sql`create table failloud_format (version integer); insert into failloud_format values (999)`.execute(db);
  await close();
  const before = readFileSync(path);
  const [target, model] = [fileTarget(folderWith()), { url: "http://127.0.0.1:1", name: "never-asked" }];
  await expect(openLedger({ url: path })).rejects.toThrow("has format 999");
  await expect(readLedger({ url: path }, async () => {})).rejects.toThrow("has format 999");
  await expect(openChanges({ target, model, ledger: path })).rejects.toThrow("has format 999");
  await expect(once(String, { name: "mail", key: String, ledger: path })(1)).rejects.toThrow("has format 999");
  expect(readFileSync(path).equals(before)).toBe(true);
});

it("survives the parameters on which libsql aborts the process", async () => {
  const { db } = await databaseAt(freshPath());
  expect((await sql`select ${true} as yes`.execute(db)).rows).toEqual([{ yes: 1 }]);
  await expect(sql`select ${Buffer.from("x")}`.execute(db)).rejects.toThrow("cannot store");
});

it("names the forms of a URL", async () => {
  await expect(openLedger({ url: "mysql://127.0.0.1/x" })).rejects.toThrow("starts with postgres://");
});

it("queues while its folder cannot be made, and catches up", async () => {
  const folder = folderWith({ state: "a file in the way" });
  const ledger = await ledgerAt(join(folder, "state/ledger.db"));
  await store(ledger, [callOf(), callOf()]);
  expect(ledger.health()).toEqual({ reachable: false, error: expect.stringContaining("EEXIST"), queued: 2, lost: 0 });
  rmSync(join(folder, "state"));
  await expect.poll(ledger.health).toEqual({ reachable: true, queued: 0, lost: 0 });
  expect(await allCalls(ledger)).toHaveLength(2);
});

it("reports a file that is no database, and does not overwrite it", async () => {
  const path = join(folderWith({ "notes.txt": "My notes.\n".repeat(100) }), "notes.txt");
  const ledger = await ledgerAt(path);
  ledger.record(callOf());
  await ledger.close();
  expect(ledger.health()).toEqual({
    reachable: false,
    error: expect.stringMatching(/Move it away.*file is not a database/),
    queued: 0,
    lost: 1,
  });
  expect(readFileSync(path, "utf8")).toBe("My notes.\n".repeat(100));
});

it("says what to do about a folder, and about a file that is read-only", async () => {
  const folder = folderWith();
  expect((await ledgerAt(folder)).health().error).toContain(`a file, such as ${join(folder, "ledger.db")}`);
  // Permissions would not stop root.
  const { db } = await databaseAt(freshPath());
  await expect(sql`pragma query_only = on; create table t (a)`.execute(db)).rejects.toThrow("Let this user write");
});

it("starts a new file once a damaged one is moved away", async () => {
  const path = join(folderWith({ "ledger.db": "Junk.\n".repeat(100) }), "ledger.db");
  const ledger = await ledgerAt(path);
  await store(ledger, [callOf()]);
  rmSync(path);
  await expect.poll(ledger.health).toEqual({ reachable: true, queued: 0, lost: 0 });
  expect(await allCalls(ledger)).toHaveLength(1);
});

it.each([".failloud", ".failloud/ledger.db"])("goes on in a new file when %s is deleted", async (name) => {
  const folder = folderWith();
  const path = join(folder, ".failloud/ledger.db");
  const ledger = await ledgerAt(path);
  await store(ledger, [callOf()]);
  rmSync(join(folder, name), { recursive: true });
  await Promise.all([ledger.upstreams(), store(ledger, [callOf({ id: "after" })]), ledger.upstreams()]);
  expect(ledger.health()).toEqual({ reachable: true, queued: 0, lost: 0, replaced: expect.any(Number) });
  await ledger.close();
  expect(await allCalls(await ledgerAt(path))).toMatchObject([{ id: "after" }]);
});

it("rejects queries on a damaged file, and lives", async () => {
  const path = freshPath();
  const first = await ledgerAt(path);
  await store(
    first,
    Array.from({ length: 500 }, () => callOf()),
  );
  await first.close();
  const bytes = readFileSync(path);
  writeFileSync(path, bytes.fill(0xff, Math.floor(bytes.length / 2)));
  await expect(allCalls(await ledgerAt(path))).rejects.toThrow("malformed");
});

it("counts what a full disk has no room for, and keeps the rest whole", async () => {
  const path = freshPath();
  const script = `
    ${importOfOpenLedger()}
    const ledger = await openLedger({ url: process.argv[1] });
    for (let n = 0; n < 5000; n++) ledger.record({ ...${JSON.stringify(callOf())}, id: "call-" + n });
    await ledger.close();
    console.log(JSON.stringify(ledger.health()));`;
  const command = [process.execPath, "--input-type=module", "-e", script, path];
  const limited = ["-c", 'ulimit -f 1000; exec "$@"', "-", ...command];
  const { lost, error } = JSON.parse((await startProgram("bash", limited).done).stdout);
  expect([lost > 0 && lost < 5000, error]).toEqual([true, expect.stringContaining("disk")]);
  expect(await allCalls(await ledgerAt(path))).toHaveLength(5000 - lost);
});

it("waits for another writer's lock off the main thread", async () => {
  const path = freshPath();
  const ledger = await ledgerAt(path);
  await (await databaseAt(path)).transaction("exclusive", async () => {
    ledger.record(callOf());
    void ledger.flush();
    await new Promise((resolve) => setTimeout(resolve, 300));
    expect(ledger.health()).toMatchObject({ reachable: true, queued: 1 });
  });
  await expect.poll(ledger.health).toEqual({ reachable: true, queued: 0, lost: 0 });
});
