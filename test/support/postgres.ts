import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import { freePort } from "./free-port.ts";

const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65534;

function program(name: string): string {
  const [newest] = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  return newest ? join(DEBIAN, newest, "bin", name) : name;
}

export type Cluster = Awaited<ReturnType<typeof startPostgres>>;

/** A private PostgreSQL cluster on a free loopback port. scripts/install-test-tools.sh installs the programs. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "failloud-postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { cwd: folder, ...user };
  const initial = ["-D", folder, "-U", "test", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C"];
  await promisify(execFile)(program("initdb"), initial, options);
  const port = await freePort();
  const urlOf = (name: string): string => `postgres://test@127.0.0.1:${port}/${name}`;
  let stop = async (): Promise<void> => {};
  let databases = 0;

  async function execute(sql: string): Promise<void> {
    const client = new pg.Client(urlOf("postgres"));
    await client.connect();
    await client.query(sql).finally(() => client.end());
  }

  async function start(): Promise<void> {
    await stop();
    const args = ["-D", folder, "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
    const server = spawn(program("postgres"), args, { ...options, stdio: "ignore" });
    const exited = once(server, "exit");
    stop = async () => {
      server.kill("SIGINT");
      await exited;
    };
    while (await execute("select 1").then(() => false, Boolean)) {
      if (server.exitCode !== null) throw new Error(`PostgreSQL exited with status ${server.exitCode}.`);
      await sleep(50);
    }
  }

  await start();
  return {
    start,
    stop: (): Promise<void> => stop(),
    /** The URL of a new, empty database. */
    async database(): Promise<string> {
      const name = `ledger_${++databases}`;
      await execute(`create database ${name}`);
      return urlOf(name);
    },
    async remove(): Promise<void> {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
