// Times `failloud scan` on a folder of logs at two sizes, of which the second is ten times the first.
// Usage: npm run bench:scan -- LOG.jsonl[.gz] [MB]
// Exchanges are copied as they are. Chat transcripts become exchanges, OTLP, Langfuse's CSV and Claude Code's sessions.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { check, machine, rounded } from "./measure.ts";
import { logWriter } from "./scan-logs.ts";

const REPORT_USAGE = `data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))`;

/** In CPU time, which holds on a busy machine. */
function scan(folder: string): { seconds: number; peakMB: number; progressLines: number } {
  const args = ["--import", REPORT_USAGE, "dist/cli/main.js", "scan", "--json", folder];
  const { status, stderr } = spawnSync(process.execPath, args, { stdio: ["ignore", "ignore", "pipe"] });
  const lines = `${stderr}`.trim().split("\n");
  const isProgress = (line: string): boolean => line.endsWith("% read");
  if (status === null || !lines.slice(0, -1).every(isProgress)) throw new Error(`Exit status ${status}: ${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(lines.at(-1) ?? "");
  const seconds = rounded((userCPUTime + systemCPUTime) / 1e6);
  return { seconds, peakMB: rounded(maxRSS / 1024), progressLines: lines.length - 1 };
}

const [source, largest = "1000"] = process.argv.slice(2);
if (!source) throw new Error("Name a log of exchanges or transcripts: npm run bench:scan -- LOG.jsonl");
const bytes = readFileSync(source);
const rows = `${source.endsWith(".gz") ? gunzipSync(bytes) : bytes}`
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const folder = mkdtempSync(join(tmpdir(), "failloud-bench-"));
try {
  const addCopy = logWriter(folder, rows);
  let [MB, copies] = [0, 0];
  const measure = (isEnough: () => boolean) => {
    for (; !isEnough(); copies++) MB += addCopy() / 1e6;
    const measured = scan(folder);
    return { MB: rounded(MB), ...measured, perSecond: rounded(MB / measured.seconds) };
  };
  const small = measure(() => MB >= Number(largest) / 10);
  const tenfold = 10 * copies;
  const large = measure(() => copies === tenfold);
  console.log(machine());
  console.table([small, large]);
  check("time at ten times the size", large.seconds / small.seconds, 10);
  check("memory at ten times the size", large.peakMB / small.peakMB, 1.5);
  if (rows[0]?.request) check("seconds for each 30 MB of exchanges", 30 / large.perSecond, 1);
} finally {
  rmSync(folder, { recursive: true });
}
