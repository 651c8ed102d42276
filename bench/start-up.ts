// Times `failloud --help` and the import of each entry, beside bare Node.
import { execFileSync } from "node:child_process";
import { check, machine, median, timed } from "./measure.ts";

const ROUNDS = 15;
const TARGET_MS = 150;
const importing = (name: string): string[] => ["--input-type=module", "-e", `import "${name}"`];
const RUNS = [
  { name: "bare Node", args: ["-e", ""] },
  { name: "failloud --help", args: ["dist/cli/main.js", "--help"] },
  ...["failloud", "failloud/testing", "failloud/changes"].map((name) => ({
    name: `import ${name}`,
    args: importing(name),
  })),
].map((run) => ({ times: [] as number[], ...run }));

for (let round = 0; round < ROUNDS; round++) {
  for (const { args, times } of RUNS) times.push((await timed(() => execFileSync(process.execPath, args))).wall);
}
console.log(machine());
const bare = median(RUNS[0]?.times ?? []);
for (const { name, times } of RUNS.slice(1)) {
  const what = `ms more than bare Node for ${name} (${(median(times) / bare).toFixed(1)} times as long)`;
  check(what, median(times) - bare, TARGET_MS);
}
