// Times `failloud --help` and the import of each entry, beside bare Node.
import { execFileSync } from "node:child_process";
import { check, median } from "./measure.ts";

const ROUNDS = 15;
const importing = (name: string): string[] => ["--input-type=module", "-e", `import "${name}"`];
const RUNS: Record<string, string[]> = {
  "bare Node": ["-e", ""],
  "failloud --help": ["dist/cli/main.js", "--help"],
  "import failloud": importing("failloud"),
};

const times = Object.entries(RUNS).map(([name, args]) => ({ name, args, all: [] as number[] }));
for (let round = 0; round < ROUNDS; round++) {
  for (const { args, all } of times) {
    const started = performance.now();
    execFileSync(process.execPath, args);
    all.push(performance.now() - started);
  }
}
const bare = median(times[0]?.all ?? []);
for (const { name, all } of times.slice(1)) {
  check(
    `ms more than bare Node for ${name} (${(median(all) / bare).toFixed(1)} times as long)`,
    median(all) - bare,
    150,
  );
}
