import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { pipeline } from "node:stream";
import { sql } from "kysely";
import { onTestFinished } from "vitest";
import { isPostgres } from "../../src/ledger/url.ts";
import { databaseAt } from "../ledger/support.ts";
import { folderWith } from "../support/cli.ts";

export function fixture(name: "ledger" | "files" | "changes", format = 1) {
  return JSON.parse(readFileSync(new URL(`format-${format}/${name}.json`, import.meta.url), "utf8"));
}

/** A folder of stored files, each of which is kept as its lines. */
export function unpacked(files: Record<string, string[]>): string {
  return folderWith(Object.fromEntries(Object.entries(files).map(([name, lines]) => [name, lines.join("\n")])));
}

/** Makes an empty database into the stored ledger, with none of today's migrations. */
export async function restore(url: string, format = 1) {
  const { schema, rows } = fixture("ledger", format);
  const database = await databaseAt(url);
  await database.transaction("exclusive", async (db) => {
    for (const statement of schema[isPostgres(url) ? "postgres" : "sqlite"]) await sql.raw(statement).execute(db);
    for (const table of Object.keys(rows)) await db.insertInto(table).values(rows[table]).execute();
  });
  return database;
}

/** The URL of a proxy that leads made-up hosts to local servers. Stored records name upstreams, and ports change. */
export async function proxyTo(servers: Record<string, { url: string }>): Promise<string> {
  const proxy = createServer().on("connect", ({ url }, socket) => {
    const { hostname, port } = new URL(servers[url.replace(/:\d+$/, "")].url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(Number(port), hostname), socket, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  return `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
}
