// Submits each request many times at once, when the test says go, and prints the receipts and its own writes.
import { once } from "node:events";
import { fileTarget, openChanges } from "../../dist/changes.js";

const { root, requests, times, ...options } = JSON.parse(process.argv[2]);
const real = fileTarget(root);
const writes = [];
function replace(document, ...rest) {
  writes.push(document);
  return real.replace(document, ...rest);
}
const changes = await openChanges({ ...options, target: { ...real, replace } });
console.log("ready");
await once(process.stdin.resume(), "end");

async function submit(request) {
  const { id, digest } = await changes.wait((await changes.request(request)).id);
  return changes.approve(id, digest);
}
const receipts = await Promise.all(requests.flatMap((request) => Array.from({ length: times }, () => submit(request))));
// Not closed, since an idle ledger must let the process end.
console.log(JSON.stringify({ receipts, writes }));
