import { Parser } from "htmlparser2";
import { classifyResult } from "../../src/judge/results/classify.ts";
import { type Failure, isBroken } from "../../src/judge/results/failure.ts";
import { counted, type Measure, readRows } from "./measure.ts";

interface ResultRow {
  id: string;
  source: string;
  tool?: string;
  content: string;
  failed: boolean;
}

interface PageRow {
  id: string;
  source: string;
  html: string;
  usable: boolean;
}

interface Judged {
  id: string;
  source: string;
  failed: boolean;
  failure: Failure | undefined;
}

type Target = Measure["target"];

const SHELL_TOOL = /^(?:bash|sh|shell|terminal|execute_bash)$/i;
const TESTS_OR_TRACEBACK =
  /Traceback \(most recent call last\)|test session starts|^Ran \d+ tests?|\d+ (?:passed|failed)/m;

export async function measureToolFailure(dir: string): Promise<Measure[]> {
  return [
    ...measureResults(await readRows<ResultRow>(dir, "tool-results")),
    ...measurePages(await readRows<PageRow>(dir, "pages")),
  ];
}

/** The rule sees a row's text and tool name. The error flag and the status are the label, so they are withheld. */
function measureResults(rows: ResultRow[]): Measure[] {
  const data = "tool-results";
  const judged = rows.map((row) => ({ ...row, failure: classifyResult({ text: row.content, tool: row.tool }) }));
  const shell = judged.filter((row) => SHELL_TOOL.test(row.tool ?? ""));
  const others = judged.filter((row) => !shell.includes(row));
  const unnamed = shell.map((row) => ({ ...row, failure: classifyResult({ text: row.content }) }));
  const flagged = shell.map((row) => ({
    ...row,
    failure: classifyResult({ text: row.content, tool: row.tool, flagged: row.failed }),
  }));
  const disturbed = (source: string, group: typeof shell): Measure[] => {
    const runs = group.filter((row) => TESTS_OR_TRACEBACK.test(row.content));
    return [
      alarms(data, source, "test runs and tracebacks labelled", runs, isLabelled, { atMost: 0 }),
      alarms(data, source, "ok rows labelled", good(group), isLabelled, { atMost: 0.01 }),
    ];
  };
  return [
    ...sourcesOf(judged).flatMap(([source, group]) => rates(data, source, group)),
    ...rates(data, "all but shells", others, { atLeast: 0.9 }),
    alarms(data, "all", "ok rows reported", good(judged), isReported, { atMost: 0.04 }),
    ...disturbed("shells", shell),
    ...disturbed("shells, error flag given", flagged),
    ...disturbed("shells, tool name withheld", unnamed),
  ].filter((measure) => measure.total > 0);
}

function measurePages(rows: PageRow[]): Measure[] {
  const judge = (convert: (html: string) => string): Judged[] =>
    rows.map(({ id, source, html, usable }) => ({
      id,
      source,
      failed: !usable,
      failure: classifyResult({ text: convert(html), tool: "fetch" }),
    }));
  const raw = judge((html) => html);
  const forms = {
    HTML: raw,
    text: judge((html) => extract(html, false)),
    Markdown: judge((html) => extract(html, true)),
  };
  return [
    ...sourcesOf(raw).flatMap(([source, group]) => rates("pages", source, group)),
    ...Object.entries(forms).flatMap(([form, group]) =>
      rates("pages", `all, as ${form}`, group, { atLeast: 0.85 }, { atMost: 0.01 }),
    ),
  ].filter((measure) => measure.total > 0);
}

function rates(data: string, source: string, rows: Judged[], recall?: Target, falseAlarms?: Target): Measure[] {
  const failed = rows.filter((row) => row.failed);
  const caught = (what: string, test: (row: Judged) => boolean, target?: Target): Measure => {
    return { data, source, what, target, ...counted(failed, test, true) };
  };
  return [
    caught("failed rows reported", isReported, recall),
    caught("failed rows labelled", isLabelled),
    alarms(data, source, "ok rows reported", good(rows), isReported, falseAlarms),
    alarms(data, source, "ok rows labelled", good(rows), isLabelled),
  ];
}

function alarms(
  data: string,
  source: string,
  what: string,
  rows: Judged[],
  test: (row: Judged) => boolean,
  target?: Target,
): Measure {
  return { data, source, what, target, ...counted(rows, test, false) };
}

function sourcesOf(rows: Judged[]): [string, Judged[]][] {
  const sources = new Set(rows.map((row) => row.source));
  return [...sources].map((source) => [source, rows.filter((row) => row.source === source)]);
}

function good(rows: Judged[]): Judged[] {
  return rows.filter((row) => !row.failed);
}

function isReported(row: Judged): boolean {
  return row.failure !== undefined && !row.failure.ordinary;
}

function isLabelled(row: Judged): boolean {
  return isBroken(row.failure);
}

const UNREAD = /^(?:script|style|svg|template)$/;
const INLINE = /^(?:a|b|code|em|font|i|img|small|span|strong|sub|sup|u)$/;

/** What a plain reader makes of a page: all its text, menus included. It shares no code with the rule. */
export function extract(html: string, markdown: boolean): string {
  let text = "";
  let unread = 0;
  let href = "";
  const parser = new Parser({
    onopentag(tag, attributes): void {
      if (UNREAD.test(tag)) unread++;
      if (!INLINE.test(tag)) text += "\n";
      if (!markdown) return;
      if (/^h[1-6]$/.test(tag)) text += `${"#".repeat(Number(tag[1]))} `;
      if (tag === "li") text += "* ";
      if (tag === "a") [text, href] = [`${text}[`, attributes.href ?? ""];
    },
    ontext(piece): void {
      if (unread === 0) text += piece.replace(/\s+/g, " ");
    },
    onclosetag(tag): void {
      if (UNREAD.test(tag)) unread--;
      if (markdown && tag === "a") text += `](${href})`;
      if (!INLINE.test(tag)) text += "\n";
    },
  });
  parser.end(html);
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "")
    .join(markdown ? "\n\n" : "\n");
}
