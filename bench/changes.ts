// How the time of a change grows with its edits, and what rejected changes leave in the ledger.
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Change, type Changes, fileTarget, openChanges } from "../src/changes.ts";
import { startScriptedModel } from "../src/testing.ts";
import { check, machine, median, rounded, timed } from "./measure.ts";

const COUNTS = [20, 200, 2000];
const ROUNDS = 3;
/** Ten, and room for noise. */
const MOST_GROWTH = 12;
const REJECTIONS = 100;

const sentence = (index: number): string => `Group ${index} meets on Tuesday at 19:00, and all are welcome.`;
const PAGES: Record<string, [head: string, row: (index: number) => string]> = {
  "paragraphs.html": ["<h1>Groups</h1>\n", (index) => `<p>${sentence(index)}</p>\n<p>Bring water.</p>\n`],
  "one-line.html": ["<table>", (index) => `<tr><td>${index}<td><b>Tuesday</b> at 19:00`],
  "nested-list.md": ["- Groups\n", (index) => `    - ${sentence(index)}\n`],
  "table.md": ["| Group | When |\n|---|---|\n", (index) => `| ${index} | ${sentence(index)} |\n`],
};

const scratch = mkdtempSync(join(tmpdir(), "failloud-bench-"));
const model = await startScriptedModel(({ messages }) =>
  (messages.at(-1)?.text.match(/^\d+: .*$/gm) ?? []).join("\n").replaceAll("Tuesday", "Wednesday"),
);

async function open(name: string, content: string): Promise<{ changes: Changes; path: string; ledger: string }> {
  const folder = mkdtempSync(join(scratch, "run-"));
  const [site, ledger] = [join(folder, "site"), join(folder, "ledger.db")];
  mkdirSync(site);
  writeFileSync(join(site, name), content);
  const options = { model: { url: model.url, name: "scripted" }, ledger, budget: { calls: 100, seconds: 600 } };
  return { changes: await openChanges({ target: fileTarget(site), ...options }), path: join(site, name), ledger };
}

async function propose(changes: Changes): Promise<Change> {
  return changes.wait((await changes.request({ instruction: 'change "Tuesday" to "Wednesday"' })).id);
}

async function approve(changes: Changes, change: Change, edits: number): Promise<void> {
  const isWhole = change.status === "proposed" && change.edits.length === edits;
  if (!isWhole || (await changes.approve(change.id, change.digest)).status !== "applied") {
    throw new Error(`The change was not applied: ${JSON.stringify(change).slice(0, 500)}`);
  }
}

/** To propose and approve, and then to undo after somebody has edited every passage. */
async function cpuMs(name: string, content: string, edits: number): Promise<number> {
  const { changes, path } = await open(name, content);
  const { cpu } = await timed(async () => {
    const change = await propose(changes);
    await approve(changes, change, edits);
    writeFileSync(path, readFileSync(path, "utf8").replaceAll("19:00", "19:30"));
    await approve(changes, await changes.undo(change.id), edits);
  });
  await changes.close();
  if (readFileSync(path, "utf8") !== content.replaceAll("19:00", "19:30")) throw new Error("The undo went wrong.");
  return cpu;
}

console.log(machine());
for (const [name, [head, row]] of Object.entries(PAGES)) {
  const times: number[] = [];
  for (const count of COUNTS) {
    const content = head + Array.from({ length: count }, (_, index) => row(index)).join("");
    const rounds: number[] = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push(await cpuMs(name, content, count));
    const [time, fewer] = [median(rounds), times.at(-1)];
    times.push(time);
    if (fewer) check(`${name}, growth up to ${count} edits`, time / fewer, MOST_GROWTH);
  }
  console.log(`       CPU time for ${COUNTS.join(", ")} edits: ${times.map(rounded).join(", ")} ms`);
}

// Random, so that it neither compresses nor is the same twice.
const large = (): string => `<!--${randomBytes(100_000).toString("hex")}--><p>${sentence(1)}</p>`;
const { changes, path, ledger } = await open("large.html", large());
for (let count = 0; count < REJECTIONS; count++) {
  writeFileSync(path, large());
  await changes.reject((await propose(changes)).id);
}
await changes.close();
check(`MB of ledger after ${REJECTIONS} rejected changes to a page of 200 kB`, statSync(ledger).size / 1e6, 2);

await model.close();
rmSync(scratch, { recursive: true });
