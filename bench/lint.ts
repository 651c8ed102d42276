// Times the whole `failloud lint` command, from start to exit, against a process that only reads and parses the same
// files. Give it a path, or it generates 100,000 lines of agent code, and then times chains of functions of two lengths.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { checkSources } from "../src/commands/lint/check.ts";
import { readSources } from "../src/commands/lint/sources.ts";
import { languageOf } from "../src/commands/lint/syntax/parse.ts";
import { chainsOf, writeCorpus } from "./lint-corpus.ts";
import { check, machine, median, timed as timedHere } from "./measure.ts";

const LINES = 100_000;
const TARGET_SECONDS = 3;
const ROUNDS = 3;
const SHORT_CHAIN = 200;
/** For ten times the functions. */
const TARGET_GROWTH = 12;

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

const TELL_CPU = `data:text/javascript,${encodeURIComponent(`
  import { writeSync } from "node:fs";
  process.on("exit", () => writeSync(3, String(process.cpuUsage().user + process.cpuUsage().system)));`)}`;

const PARSE_ONLY = `
  import { readFileSync } from "node:fs";
  import { parseAsync, registerDynamicLanguage } from "${import.meta.resolve("@ast-grep/napi")}";
  import php from "${import.meta.resolve("@ast-grep/lang-php")}";
  import python from "${import.meta.resolve("@ast-grep/lang-python")}";
  registerDynamicLanguage({ php, python });
  const files = JSON.parse(readFileSync(0, "utf8"));
  await Promise.all(files.map(([language, path]) => parseAsync(language, readFileSync(path, "utf8"))));`;

interface Timing {
  wall: number;
  cpu: number;
  stdout: string;
}

const scratch = mkdtempSync(join(tmpdir(), "failloud-bench-"));

function timed(args: string[], input = ""): Timing {
  const started = performance.now();
  const { stdout, stderr, output } = spawnSync(process.execPath, ["--import", TELL_CPU, ...args], {
    cwd: scratch,
    encoding: "utf8",
    input,
    maxBuffer: 2 ** 30,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  if (stderr || !output[3]) throw new Error(`The run failed: ${stderr}`);
  return { wall: (performance.now() - started) / 1000, cpu: Number(output[3]) / 1e6, stdout };
}

function medianOf(timings: Timing[], clock: "wall" | "cpu"): number {
  return median(timings.map((timing) => timing[clock]));
}

/** The CPU time of the analysis alone, in milliseconds, since the start of a process would hide how it grows. */
async function analysisOf(text: string): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < 2 * ROUNDS + 1; round++) {
    times.push(
      (await timedHere(() => checkSources([{ path: "chain.js", text }], { aliases: [], modelFunctions: [] }))).cpu,
    );
  }
  return median(times);
}

async function checkGrowth(): Promise<void> {
  const long = new Map(chainsOf(10 * SHORT_CHAIN));
  for (const [name, text] of chainsOf(SHORT_CHAIN)) {
    // The long one goes first, so that the short one does not pay for warming up.
    const [more, fewer] = [await analysisOf(long.get(name) ?? ""), await analysisOf(text)];
    const times = `${fewer.toFixed(0)} and ${more.toFixed(0)} ms`;
    check(
      `growth from ${SHORT_CHAIN} to ${10 * SHORT_CHAIN} functions ${name} (${times})`,
      more / fewer,
      TARGET_GROWTH,
    );
  }
}

try {
  const given = process.argv[2];
  const path = given ? resolve(process.env.INIT_CWD ?? ".", given) : scratch;
  if (!given) writeCorpus(scratch, LINES);
  const { sources } = readSources([path], []);
  const lines = sources.reduce((sum, { text }) => sum + text.split("\n").length - 1, 0);
  const code = sources.map(({ path }) => [languageOf(path), resolve(path)]).filter(([language]) => language !== "json");

  const linting: Timing[] = [];
  const parsing: Timing[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    linting.push(timed([MAIN, "lint", path]));
    parsing.push(timed(["--input-type=module", "--eval", PARSE_ONLY], JSON.stringify(code)));
  }

  // The totals show that the rules ran.
  console.log(linting[0]?.stdout.trimEnd().split("\n\n").slice(-2).join("\n"));
  console.log(`\n${lines} lines in ${sources.length} files; median of ${ROUNDS}; ${machine()}`);
  for (const clock of ["wall", "cpu"] as const) {
    const [lint, parse] = [medianOf(linting, clock), medianOf(parsing, clock)];
    const ratio = (lint / parse).toFixed(1);
    console.log(`${clock.padEnd(4)}  lint ${lint.toFixed(2)} s   parse only ${parse.toFixed(2)} s   ratio ${ratio}`);
  }
  if (!given) {
    check(`seconds for ${LINES} lines`, medianOf(linting, "wall"), TARGET_SECONDS);
    await checkGrowth();
  }
} finally {
  rmSync(scratch, { recursive: true });
}
