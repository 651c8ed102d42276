import { parseArgs } from "node:util";
import { soak } from "./soak.ts";
import { FEWEST_FOR_FLATNESS, problemsOf, quarters } from "./verdict.ts";

const { values } = parseArgs({
  options: {
    requests: { type: "string", default: "1000000" },
    seconds: { type: "string", default: "3600" },
    seed: { type: "string", default: "1" },
    faulty: { type: "boolean", default: false },
  },
});
const requests = Number(values.requests);
const soaked = await soak({
  requests,
  seconds: Number(values.seconds),
  seed: values.seed,
  patienceSeconds: 20,
  isFaulty: values.faulty,
});

const row = (name: string, figure: unknown): void => console.log(`${name.padEnd(30)}${figure}`);
row("requests", `${soaked.requests} in ${Math.round(soaked.seconds)} s`);
for (const [ending, { count }] of soaked.endings) row(`  ${ending}`, count);
row("calls in the ledger", soaked.ledger.calls);
for (const field of ["megabytes", "sockets"] as const) {
  const most = Math.round(Math.max(...soaked.samples.map((sample) => sample[field])));
  row(`${field} by quarter`, `${quarters(soaked.samples, field).map(Math.round).join(", ")} (at most ${most})`);
}

const problems = problemsOf(soaked);
for (const problem of problems) console.log(`FAIL ${problem}`);
if (problems.length > 0) process.exitCode = 1;
else if (soaked.requests < Math.max(requests, FEWEST_FOR_FLATNESS)) {
  console.log(`INCONCLUSIVE The time ran out, or there were fewer than ${FEWEST_FOR_FLATNESS} requests.`);
  process.exitCode = 3;
} else console.log("PASS");
