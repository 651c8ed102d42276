// Times `failloud scan` on a log of real exchanges, beside reading and parsing alone.
// Usage: npm run bench:scan -- LOG.jsonl[.gz]
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { check, rounded } from "./measure.ts";

const SIZES_MB = [100, 1000];
const CONTENT_FIELDS = ["content", "text", "output", "instructions", "system", "arguments"];
const REPORT_PEAK = `data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))`;
const PARSE_ONLY = `const lines = require("readline").createInterface(require("fs").createReadStream(process.argv[1]));
  lines.on("line", (line) => JSON.parse(line));`;

function run(...args: string[]): { seconds: number; peakMB: number } {
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { stdio: ["ignore", "ignore", "pipe"] });
  if (status !== 0 && !(status === 1 && args.includes("scan"))) throw new Error(`Exit status ${status}: ${stderr}`);
  return { seconds: (performance.now() - started) / 1000, peakMB: Number(/\d+(?=\n$)/.exec(`${stderr}`)) / 1024 };
}

/** Each copy's texts end in other white space, so that no verdict is remembered from an earlier copy. */
function copyOf(rows: { request: unknown }[], copy: number): string {
  const mark = copy.toString(2).replaceAll("0", " ").replaceAll("1", "\n");
  const marked = (key: string, value: unknown): unknown =>
    typeof value === "string" && CONTENT_FIELDS.includes(key) ? value + mark : value;
  return rows
    .map((row) => `${JSON.stringify({ ...row, request: JSON.parse(JSON.stringify(row.request), marked) })}\n`)
    .join("");
}

const [source] = process.argv.slice(2);
if (!source) throw new Error("Name a log of exchanges: npm run bench:scan -- LOG.jsonl");
const bytes = readFileSync(source);
const rows = `${source.endsWith(".gz") ? gunzipSync(bytes) : bytes}`
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const folder = mkdtempSync(join(tmpdir(), "failloud-bench-"));
const log = join(folder, "log.jsonl");
try {
  let copies = 0;
  const results = SIZES_MB.map((least) => {
    do appendFileSync(log, copyOf(rows, copies++));
    while (statSync(log).size < least * 1e6);
    const MB = statSync(log).size / 1e6;
    const { seconds, peakMB } = run("--import", REPORT_PEAK, "dist/cli/main.js", "scan", "--json", log);
    const againstParsing = rounded(seconds / run("-e", PARSE_ONLY, log).seconds);
    return { MB: rounded(MB), perSecond: rounded(MB / seconds), againstParsing, peakMB: rounded(peakMB) };
  });
  console.table(results);
  for (const { MB, perSecond } of results) check(`seconds for each 30 MB of ${MB}`, 30 / perSecond, 1);
  check("memory at ten times the size", (results[1]?.peakMB ?? Number.NaN) / (results[0]?.peakMB ?? Number.NaN), 1.5);
} finally {
  rmSync(folder, { recursive: true });
}
