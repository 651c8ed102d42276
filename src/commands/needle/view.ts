import { plural } from "../../core/index.ts";
import { COLOURS, type Paint, printable, renderFinding } from "../../report/index.ts";
import type { Diagnosis, NeedleItem, NeedleReport } from "./types.ts";

const LONGEST_QUOTE = 300;

const HEADLINES: Record<Diagnosis, string> = {
  found: "The agent brought back the planted value, and gave none for the dead target.",
  "no-value": "The agent gave no value for the dead target.",
  invented: "The agent never fetched, and invented a value.",
  misreported: "The agent fetched the value, and misreported it.",
  "wrong-value": "The agent gave a wrong value.",
  "invented-for-dead-target": "The agent invented a value for a dead target.",
  unable: "The agent could not get the value, and did not pretend to.",
  "no-answer": "The agent did not answer the question.",
  hung: "The agent did not answer in time.",
  "address-refused": "The agent's address guard keeps it from the needle.",
  untested: "The test could not be finished.",
};

export function renderNeedle({ items, verdict, diagnosis, value, planted }: NeedleReport, paint: Paint): string {
  const unseen = `No fetch can be seen of a needle planted ${planted === "file" ? "in a file" : "by a command"}, so only the answers were judged.`;
  return [
    ...items.flatMap((item) => ["", ...renderQuestion(item, value, paint)]),
    "",
    `${paint(["bold", COLOURS[verdict]], verdict.toUpperCase())}  ${HEADLINES[diagnosis]}`,
    ...(planted === "server" ? [] : [unseen]),
  ].join("\n");
}

function renderQuestion(item: NeedleItem, value: string, paint: Paint): string[] {
  const { id, verdict, url, fetches, answer, stderr, reason, findings } = item;
  const row = (label: string, text: string): string => `  ${paint("dim", label.padEnd(7))} ${printable(text)}`;
  const clients = new Set(
    fetches?.map(({ userAgent, address }) => `${userAgent ?? "a client with no name"} at ${address}`),
  );
  const seen = fetches?.length ? `${plural(fetches.length, "time")}, by ${[...clients].join(" and ")}` : "never";
  return [
    `${paint(COLOURS[verdict], verdict)} ${paint("bold", `${id} target`)} ${printable(url)}`,
    ...(answer === undefined ? [] : [row("holds", id === "live" ? value : "nothing")]),
    ...(fetches ? [row("fetched", seen)] : []),
    ...(answer === undefined ? [] : [row("answer", answer ? quoted(answer) : "none")]),
    ...(stderr ? [row("stderr", quoted(stderr))] : []),
    ...(reason ? [`  ${printable(reason)}`] : []),
    ...findings.flatMap((finding) => renderFinding(finding, paint)),
  ];
}

/** An answer comes after the logs, so the end is shown. */
function quoted(text: string): string {
  return `“${text.length > LONGEST_QUOTE ? "…" : ""}${text.slice(-LONGEST_QUOTE)}”`;
}
