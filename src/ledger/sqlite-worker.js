// @ts-check
// Runs SQL off the main thread. It is JavaScript because a worker thread gets no TypeScript loader on Node 20.
import { parentPort, workerData } from "node:worker_threads";
import Sqlite from "libsql";

/** @type {Sqlite.Database | undefined} */
let database;

function open() {
  const opened = new Sqlite(workerData);
  opened.exec("pragma busy_timeout = 1000; pragma cache_size = -32000; pragma journal_size_limit = 33554432");
  return opened;
}

/** @param {import("./sqlite.ts").Statement} statement */
function execute({ sql, parameters }) {
  database ??= open();
  if (/^select/.test(sql)) return { rows: database.prepare(sql).all(parameters) };
  if (parameters.length > 0) {
    return { rows: [], numAffectedRows: BigInt(database.prepare(sql).run(parameters).changes) };
  }
  database.exec(sql);
  return { rows: [] };
}

parentPort?.on("message", (/** @type {import("./sqlite.ts").Statement | "close"} */ message) => {
  if (message === "close") {
    database?.close();
    parentPort?.close();
    return;
  }
  try {
    parentPort?.postMessage({ result: execute(message) });
  } catch (error) {
    const text = error instanceof Error ? error.message : String(error);
    parentPort?.postMessage({ error: text, isBusy: text.includes("database is locked") });
  }
});
