import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import { openChangesOn } from "../../src/changes/open-changes.ts";
import { openStore } from "../../src/changes/store.ts";
import { fileTarget, openChanges } from "../../src/changes.ts";
import { folderWith } from "../support/cli.ts";
import { model } from "../support/gateway.ts";

export const MOVE = 'change "Tuesday" to "Wednesday"';
export const moved = (text) => text.replaceAll("Tuesday", "Wednesday");

export const page = (body) => `<!doctype html>\n<meta charset="utf-8">\n${body}\n`;

export const CLUB = {
  "a.html": page("<h1>Training</h1>\n<p>We train on Tuesday.</p>\n<p>Bring water.</p>"),
  "b.html": page('<p>The <a href="/bar">bar</a> opens on Tuesday.</p>\n<p>Cash only.</p>'),
};
export const CLUB_MOVED = { "a.html": moved(CLUB["a.html"]), "b.html": moved(CLUB["b.html"]) };

export const promptIn = ({ request }) => request.turns.at(-1).text;
export const linesIn = (call) => Array.from(promptIn(call).matchAll(/^\d+: (.*)$/gm), ([, text]) => text);

/** A script that answers every line with `edit` of it. */
export const editing = (edit) => (call) =>
  linesIn(call)
    .map((text, index) => `${index + 1}: ${edit(text)}`)
    .join("\n");

export const newLedger = async () => join(folderWith(), "ledger.db");

// Opening a ledger costs more than most tests do, so tests share one. Each has a target of its own in it.
const sharedFolder = mkdtempSync(join(inject("scratch"), "ledger-"));
const SHARED_LEDGER = join(sharedFolder, "ledger.db");
const sharedStore = openStore(SHARED_LEDGER);

/** A folder of pages with a scripted model. `wrap` may replace methods of the target. */
export async function site(
  files = CLUB,
  script = editing(moved),
  { ledger = async () => SHARED_LEDGER, wrap = () => ({}), ...more } = {},
) {
  const root = folderWith(files);
  const { url, calls } = await model(script);
  const real = fileTarget(root);
  const options = {
    target: { ...real, ...wrap(real) },
    model: { url, name: "small" },
    ledger: await ledger(),
    ...more,
  };
  const read = (name) => readFileSync(join(root, name), "utf8");
  const write = (name, content) => writeFileSync(join(root, name), content);
  return {
    root,
    calls,
    options,
    read,
    write,
    edit(name, from, to) {
      const edited = read(name).replace(from, to);
      if (edited === read(name)) throw new Error(`${name} does not hold ${from}.`);
      write(name, edited);
    },
    files: () => Object.fromEntries(readdirSync(root).flatMap((name) => (name in files ? [[name, read(name)]] : []))),
    async open(overrides = {}) {
      const given = { ...options, ...overrides };
      const changes = await (given.ledger === SHARED_LEDGER
        ? openChangesOn({ ...sharedStore, close: async () => {} }, given)
        : openChanges(given));
      onTestFinished(changes.close);
      return changes;
    },
  };
}

export async function propose(changes, request = MOVE) {
  const { id } = await changes.request(typeof request === "string" ? { instruction: request } : request);
  return changes.wait(id);
}

export async function apply(changes, request = MOVE) {
  const change = await propose(changes, request);
  return { ...change, receipt: await changes.approve(change.id, change.digest) };
}
