// Whatever is proposed, approved, undone and edited by hand, each receipt is true of the files.
// The oracle knows every line of the site by a word of its own, and uses nothing of the product's.
import fc from "fast-check";
import { expect, it } from "vitest";
import { linesIn, promptIn, site } from "./support.ts";

const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 20);

const DAYS = ["Monday", "Tuesday", "Friday"];
const DAY = new RegExp(DAYS.join("|"));
const SUBJECT = /Choir|Chess|Juniors|Seniors|Darts|Yoga|efund/;
const PAGES = {
  "a.html": [
    "<p>Choir meets on <b>Monday</b> at 19:00.</p>",
    "<p>Chess meets on <b>Monday</b> at 19:00.</p>",
    "<p>We refund your fee in full within 14 days.</p>",
  ],
  "b.html": [
    "<li>Juniors row on Monday from 17:00, if the tide allows.</li>",
    "<p>A refund takes 14 days.</p>",
    "<li>On Tuesday the Seniors race at 18:00.</li>",
  ],
  "c.md": ["Darts is played each **Tuesday** after 20:00.", "Refunds are paid in 14 days."],
  "d.txt": ["Yoga starts Friday, 08:00 sharp."],
};
const NAMES = Object.keys(PAGES);

const plain = (line) => line.replace(/<[^>]*>|\*\*/g, "");
const subjectOf = (text) => SUBJECT.exec(text)?.[0];
const isPolicy = (text) => subjectOf(text) === "efund";
/** What a change answers for in a line: the whole of a policy, and the day of anything else. */
const claimIn = (text) => (isPolicy(text) ? text : DAY.exec(text)[0]);
const linesOf = (content = "") => content.split("\n\n").filter(Boolean);
const lineLike = (files, document, text) =>
  linesOf(files[document])
    .map(plain)
    .find((line) => subjectOf(line) === subjectOf(text));

function model(call) {
  const [, from, to] = /"(\w+)" to "(\w+)"/.exec(promptIn(call)) ?? [];
  if (from)
    return linesIn(call)
      .map((text, index) => `${index + 1}: ${text.replace(from, to)}`)
      .join("\n");
  return `1: ${linesIn(call).toSorted((a, b) => b.length - a.length)[0]}`;
}

const OUTSIDE = {
  day: (lines, at, pick) => lines.with(at, lines[at].replace(DAY, DAYS[pick % DAYS.length])),
  figure: (lines, at, pick) => lines.with(at, lines[at].replace(/\d\d/, 10 + (pick % 9))),
  longer: (lines, at) => lines.with(at, lines[at].replace(/\.(?=<|$)/, ", as ever.")),
  insert: (lines, at, pick) => lines.toSpliced(at, 0, `Notice ${pick} follows.`),
  remove: (lines, at) => lines.toSpliced(at, 1),
  move: (lines, at, pick) => lines.toSpliced(at, 1).toSpliced(pick % lines.length, 0, lines[at]),
};

const pick = fc.nat(99);
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ kind: fc.constantFrom("swap", "swap", "agree"), pick, atOnce: fc.boolean() }) },
  { weight: 3, arbitrary: fc.record({ kind: fc.constantFrom("approve", "approve", "approve", "reject"), pick }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant("undo"), pick, atOnce: fc.boolean() }) },
  {
    weight: 5,
    arbitrary: fc.record({ kind: fc.constantFrom(...Object.keys(OUTSIDE), "day", "figure"), pick, line: pick }),
  },
);

/** Each place of a change as the files have it, in the order of their names. */
function placesIn(files, { edits, relied }) {
  const places = [...edits, ...relied].map(({ document, before, after }) => {
    const now = lineLike(files, document, after);
    const holds = (text) => claimIn(now) === claimIn(text);
    const state = now === undefined ? "gone" : holds(after) ? "live" : holds(before) ? "undone" : "changed";
    return { document, text: after, ...(now && { now }), state, kept: before === after };
  });
  return places.toSorted(byPlace);
}

/** The files cannot tell a line that was rewritten from one that was removed, with a notice put in its place. */
function goneIfReplaced(files, place) {
  const { now, ...rest } = place;
  const isNotice = now?.startsWith("Notice") && linesOf(files[place.document]).includes(now);
  return isNotice && place.state === "changed" ? { ...rest, state: "gone" } : place;
}

const byPlace = (a, b) => `${a.document} ${a.text}`.localeCompare(`${b.document} ${b.text}`);
const isLive = ({ state }) => state === "live";

async function play(steps, seen: Set<string>) {
  const contents = Object.entries(PAGES).map(([name, lines]) => [name, lines.join("\n\n")]);
  const club = await site(Object.fromEntries(contents), model);
  const changes = await club.open();
  const known = [];

  const isAsProposed = ({ edits, relied, files }) =>
    [...edits, ...relied].every(({ document }) => club.read(document) === files[document]);

  function remember(change, relied, undoes = undefined) {
    if (change.status !== "proposed" || known.some(({ id }) => id === change.id)) return undefined;
    expect(change.kept).toEqual(relied.map(({ document, after }) => ({ document, text: after })));
    known.push({ ...change, relied, undoes, files: club.files(), fate: "open" });
    return known.at(-1);
  }

  async function request({ kind, pick }) {
    const from = pick % DAYS.length;
    const swap = `change "${DAYS[from]}" to "${DAYS[(from + 1 + (pick % 2)) % DAYS.length]}"`;
    const { id } = await changes.request({ instruction: kind === "swap" ? swap : "make the refund read the same" });
    const change = await changes.wait(id);
    expect(change.status, change.message).not.toBe("failed");
    // Every policy that is not rewritten has the wording that the others get.
    const relied = (kind === "agree" && change.edits ? NAMES : []).flatMap((document) => {
      const text = lineLike(club.files(), document, "refund");
      return text === change.edits[0].after ? { document, before: text, after: text } : [];
    });
    return remember(change, relied);
  }

  async function undo(original) {
    const files = club.files();
    const change = await changes.undo(original.id);
    const live = original.edits.filter((edit) => isLive(placesIn(files, { edits: [edit], relied: [] })[0]));
    const relied = original.undoes?.relied ?? [];
    const isPossible =
      original.fate === "applied" && live.length > 0 && placesIn(files, { edits: [], relied }).every(isLive);
    if (!isPossible) return void expect(change.status).not.toBe("proposed");
    const reverse = live.map(({ document, before, after }) => {
      const now = lineLike(files, document, after);
      return { document, before: now, after: now.replace(claimIn(after), claimIn(before)) };
    });
    expect(change).toMatchObject({ status: "proposed", edits: { length: reverse.length }, undoes: original.id });
    expect(change.edits).toEqual(expect.arrayContaining(reverse.map((edit) => expect.objectContaining(edit))));
    seen.add(live.length < original.edits.length ? "undo of a part" : "undo");
    return remember(change, relied, original);
  }

  async function approve(change) {
    const files = club.files();
    const mustWrite = ["open", "tried"].includes(change.fate) && isAsProposed(change);
    const receipt = await changes.approve(change.id, change.digest);
    expect(receipt.status === "applied").toBe(mustWrite);
    if (!mustWrite) {
      expect(club.files()).toEqual(files);
      if (change.fate === "open") change.fate = "tried";
      return check(change, receipt);
    }
    change.fate = "applied";
    for (const name of NAMES) {
      const edited = (line) => change.edits.find(({ document, before }) => document === name && before === line)?.after;
      const wanted = linesOf(files[name])
        .map(plain)
        .map((line) => edited(line) ?? line);
      expect(linesOf(club.read(name)).map(plain)).toEqual(wanted);
    }
  }

  function check(change, receipt) {
    if (change.fate === "rejected") return expect(receipt.status).toBe("rejected");
    if (change.fate === "open" || (change.fate === "tried" && isAsProposed(change)))
      return expect(receipt).toBeUndefined();
    const places = placesIn(club.files(), change);
    const isApplied = change.fate === "applied";
    const partly = isApplied && places.some((place) => isLive(place) && !place.kept);
    const whole = places.every(isLive) ? { status: "already-applied" } : { status: "stale", partly };
    expect(receipt).toMatchObject(whole);
    expect(receipt.places.map((place) => goneIfReplaced(club.files(), place)).toSorted(byPlace)).toEqual(places);
    expect(receipt.first !== undefined).toBe(isApplied);
    for (const { state, kept, text, now } of places) {
      seen.add(`${change.fate}: ${kept ? "kept " : ""}${state}${state === "live" && now !== text ? ", edited" : ""}`);
    }
  }

  for (const each of steps) {
    const chosen = known.at(-1 - (each.pick % Math.min(3, known.length)));
    if (each.kind in OUTSIDE) {
      const all = NAMES.flatMap((name) => linesOf(club.read(name)).map((_, at) => [name, at]));
      const [name, at] = all[each.line % all.length] ?? [];
      if (name) club.write(name, OUTSIDE[each.kind](linesOf(club.read(name)), at, each.pick).join("\n\n"));
    } else if (each.kind === "swap" || each.kind === "agree" || (each.kind === "undo" && known.length > 0)) {
      const files = club.files();
      const made = await (each.kind === "undo" ? undo(chosen) : request(each));
      expect(club.files()).toEqual(files);
      if (made && each.atOnce) await approve(made);
    } else if (each.kind === "approve" && known.length > 0) await approve(chosen);
    else if (each.kind === "reject" && known.length > 0) {
      const receipt = await changes.reject(chosen.id);
      if (chosen.fate !== "applied") chosen.fate = "rejected";
      check(chosen, receipt);
    }
    const shown = await changes.list();
    for (const change of known) check(change, shown.find(({ id }) => id === change.id).receipt);
  }
  await changes.close();
}

it("keeps every receipt true of the files, after each step", { timeout: RUNS * 15_000 }, async () => {
  const seen = new Set<string>();
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 30 }), (steps) => play(steps, seen));
  // Chance seldom edits the kept wording just before an approval.
  const overtaken = [
    { kind: "agree", pick: 0 },
    { kind: "figure", pick: 0, line: 2 },
    { kind: "approve", pick: 0 },
  ];
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true, examples: [[overtaken]] });
  // A run that never got so far would prove nothing.
  const states = ["live", "live, edited", "changed", "undone", "gone", "kept live", "kept changed"];
  const wanted = [...states.map((state) => `applied: ${state}`), "tried: kept changed", "undo", "undo of a part"];
  expect([...seen]).toEqual(expect.arrayContaining(wanted));
});
