// Refunds one order CALLS times at once, and prints the receipts. The provider is a file with a line for each refund.
import { appendFileSync, readFileSync } from "node:fs";
import { once } from "failloud/changes";

const { LEDGER, CALLS = 1, PAUSE, RECONCILE } = process.env;

async function pauseAt(step) {
  if (step !== PAUSE) return;
  console.error("paused");
  await process.stdin.toArray();
}

async function issueRefund(_order, { idempotencyKey }) {
  await pauseAt("before");
  appendFileSync("refunds", `${idempotencyKey}\n`);
  await pauseAt("after");
  return { refund: "re_1" };
}

async function reconcile(_order, { idempotencyKey }) {
  await pauseAt("reconcile");
  const isThere = readFileSync("refunds", "utf8").includes(idempotencyKey);
  return isThere ? { status: "applied", result: { refund: "re_1" } } : { status: "failed" };
}

const refund = once(issueRefund, {
  name: "refund",
  key: (order) => order.id,
  ledger: LEDGER,
  reconcile: RECONCILE && reconcile,
});
const receipts = Promise.all(Array.from({ length: Number(CALLS) }, () => refund({ id: "A-17" })));
console.error("called");
console.log(JSON.stringify(await receipts));
