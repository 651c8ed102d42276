import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { fileTarget, once, openChanges } from "../../src/changes.ts";
import { folderWith, ROOT, startProgram } from "../support/cli.ts";
import { model } from "../support/gateway.ts";

const ORDER = { id: "A-17", euros: 40 };
let root: string;

beforeEach(() => {
  const packages = { "app/package.json": "{}", "other/package.json": "{}" };
  const scripts = { "app/bin/main.js": "", "app/node_modules/tool/cli.js": "", "other/main.js": "" };
  root = realpathSync(folderWith({ ...packages, ...scripts, "site/a.md": "Hello.\n" }));
  for (const name of ["app/sub", "data", "elsewhere", "home"]) mkdirSync(join(root, name));
  for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, join(root, "home"));
});

/** Calls `open` as a script would that was started in `folder`. */
function startedIn<T>(folder: string, open: () => T, script = "app/bin/main.js"): T {
  const { argv } = process;
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(join(root, folder));
  process.argv = [argv[0], join(root, script)];
  const restore = () => {
    process.argv = argv;
    cwd.mockRestore();
  };
  const opened = open();
  if (opened instanceof Promise) return opened.finally(restore) as T;
  restore();
  return opened;
}

function refunds(work = async () => "re_1") {
  const effect = vi.fn(work);
  const refundWith = (options = {}) => once(effect, { name: "refund", key: ({ id }) => id, ...options });
  const statusIn = async (folder: string, script?: string) =>
    (await startedIn(folder, refundWith, script)(ORDER)).status;
  return { effect, refundWith, statusIn };
}

/** Where the first release kept what a program stored while it ran in `folder`. */
const ledgerIn = (folder: string) => join(root, folder, ".failloud/ledger.db");

it("refunds once when a script is started in app/ and then in app/sub/", async () => {
  const app = folderWith({
    "sub/.keep": "",
    "refund.mjs": `import { once } from ${JSON.stringify(join(ROOT, "dist/changes.js"))};
      console.log((await once(() => console.log("refunded"), { name: "refund", key: String })(17)).status);`,
  });
  const env = { HOME: join(root, "home") };
  const outputIn = async (cwd: string) =>
    (await startProgram(process.execPath, [join(app, "refund.mjs")], { cwd, env }).done).stdout;
  expect([await outputIn(app), await outputIn(join(app, "sub"))]).toEqual(["refunded\napplied\n", "already-applied\n"]);
  expect(existsSync(join(app, "sub/.failloud"))).toBe(false);
});

it("finds a receipt whose working folder is gone, also from a tool that the project installed", async () => {
  const { effect, statusIn } = refunds();
  await statusIn("data");
  rmSync(join(root, "data"), { recursive: true });
  expect(await statusIn("elsewhere", "app/node_modules/tool/cli.js")).toBe("already-applied");
  expect(effect).toHaveBeenCalledTimes(1);
});

it.each(["app", "app/sub", "", "home"])("finds what the first release stored in '%s'", async (folder) => {
  const { effect, refundWith, statusIn } = refunds();
  await refundWith({ ledger: ledgerIn(folder) })(ORDER);
  expect(await statusIn("elsewhere")).toBe("already-applied");
  expect(effect).toHaveBeenCalledTimes(1);
});

it("remembers a ledger outside the project, once it has been started there", async () => {
  const { refundWith, statusIn } = refunds();
  await refundWith({ ledger: ledgerIn("data") })(ORDER);
  expect([await statusIn("data"), await statusIn("app")]).toEqual(["already-applied", "already-applied"]);
});

it("keeps receipts in a working folder that outlives the program's own", async () => {
  const { refundWith, statusIn } = refunds();
  await statusIn("data");
  expect((await refundWith({ ledger: ledgerIn("data") })(ORDER)).status).toBe("already-applied");
});

it("takes an applied receipt over a doubtful one, and keeps another project's apart", async () => {
  const { refundWith, statusIn } = refunds();
  await refunds(() => Promise.reject(new Error("Timed out")))
    .refundWith({ ledger: ledgerIn("app") })(ORDER)
    .catch(() => {});
  expect(await statusIn("app/sub")).toBe("unknown");
  await refundWith({ ledger: ledgerIn("") })(ORDER);
  expect(await statusIn("app")).toBe("already-applied");
  rmSync(join(root, ".failloud"), { recursive: true });
  expect(await statusIn("other", "other/main.js")).toBe("applied");
});

it.each([
  ["one program in two folders", "elsewhere", "app/bin/main.js"],
  ["two programs in one folder", "data", "other/main.js"],
])("makes a duplicate wait, for %s", async (_, folder, script) => {
  const { effect, statusIn } = refunds(() => sleep(200, "re_1"));
  const statuses = await Promise.all([statusIn("data"), statusIn(folder, script)]);
  expect([statuses.sort(), effect.mock.calls.length]).toEqual([["already-applied", "applied"], 1]);
});

it("lists and decides the changes of every working folder", async () => {
  const options = { target: fileTarget(join(root, "site")), model: { url: (await model(() => "?")).url, name: "m" } };
  async function open(folder: string, ledger?: string) {
    const changes = await startedIn(folder, () => openChanges({ ...options, ledger }));
    onTestFinished(changes.close);
    return changes;
  }
  const ids: string[] = [];
  for (const changes of [await open("app", ledgerIn("app/sub")), await open("data")]) {
    ids.push((await changes.wait((await changes.request({ instruction: 'Change "Hello" to "Hi"' })).id)).id);
  }
  const last = await open("elsewhere");
  expect((await last.list()).map(({ id }) => id).sort()).toEqual(ids.sort());
  for (const id of ids) await last.reject(id);
  expect(await (await open("data")).list()).toEqual(await last.list());
});
