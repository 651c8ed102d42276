// Runs one change many times over, each in its own folder and each frozen at another step. The test then kills this
// process, which to each of the runs is a crash at its own step. Only steps leave a trace, so a crash before one is
// also a crash after the last.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { openChangesOn } from "../../src/changes/open-changes.ts";
import { openStore } from "../../src/changes/store.ts";
import { fileTarget } from "../../src/changes.ts";

const { ledger, url, template, folder, request, unwritable, fromApproval } = JSON.parse(process.argv[2]);
const store = openStore(ledger);
const stepsByModel = new Map();

// Without heartbeats the steps are the same in every run, however slow the machine is.
const { setInterval, fetch } = globalThis;
globalThis.setInterval = (tick) => setInterval(tick, 1e9);
globalThis.fetch = (address, init) =>
  stepsByModel.get(JSON.parse(init.body).model)("model", () => fetch(address, init));
setInterval(() => {}, 1e9);

function run(stop) {
  const name = `run-${stop}`;
  const root = join(folder, name);
  cpSync(template, root, { recursive: true });
  const state = { name, root, points: [], writes: [] };
  let isCounting = !fromApproval;

  return new Promise((resolve, reject) => {
    async function point(label) {
      if (isCounting && state.points.push(label) === stop) await new Promise(() => resolve(state));
    }
    async function step(label, work) {
      await point(label);
      return work();
    }
    stepsByModel.set(name, step);
    const real = fileTarget(root);
    const replace = (document, ...rest) =>
      step("file", async () => {
        if (document === unwritable) throw new Error("disk on fire");
        state.writes.push(document);
        return real.replace(document, ...rest);
      });
    const stepped = {
      ...store,
      // Renewing a lease stores what was there, so it is no step.
      set: (key, value, version) =>
        key.startsWith("lease/") && version !== undefined
          ? store.set(key, value, version)
          : step("database", () => store.set(key, value, version)),
      delete: (...args) => step("database", () => store.delete(...args)),
    };

    async function wholeChange() {
      const options = { target: { ...real, replace }, model: { url, name }, budget: { seconds: 600 } };
      const changes = await openChangesOn(stepped, options);
      const { id, digest } = await changes.wait((await changes.request(request)).id);
      isCounting = true;
      const receipt = await changes.approve(id, digest);
      await point("receipt");
      return { ...state, receipt };
    }
    wholeChange().then(resolve, reject);
  });
}

const whole = await run(0);
const frozen = await Promise.all(whole.points.map((_, index) => run(index + 1)));
console.log(JSON.stringify({ whole, frozen }));
