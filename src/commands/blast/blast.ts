import { buildReport, type Item, judgedItem, type Report, redact } from "../../core/index.ts";
import { Address, type Machine, thisMachine } from "./address.ts";
import { type Binding, bindingOf } from "./binding.ts";
import { FileSet } from "./file-set.ts";
import { type Dependent, findDependents, type Trace } from "./follow.ts";
import { type CallerItem, type HistoryOptions, type LedgerSummary, readHistory } from "./history.ts";
import type { SourceKind } from "./source.ts";
import { TOOL_USES, type ToolUse } from "./tools.ts";

/** Lines count from 1. */
export interface FileItem extends Item {
  kind: SourceKind;
  /** It makes the calls, or imports code that does. */
  isCaller: boolean;
  tools: ToolUse;
  toolsLine?: number;
  /** From where the address is written to this file. `name` is what the next place reads. */
  via: { file: string; line: number; name?: string }[];
}

interface UnreadItem extends Item {
  kind: "unread";
}

export interface BlastReport extends Report<FileItem | CallerItem | UnreadItem> {
  /** Only the origin, since the rest of a URL may hold a key. */
  url: string;
  binding: Binding;
  searched: { paths: string[]; files: number };
  ledger?: LedgerSummary;
}

const NOTHING_FOUND =
  "Nothing here points at it. Name the folders of your programs, service units and crontabs, and run it where the ledger is.";

export async function blast(
  url: URL,
  paths: string[],
  options: HistoryOptions,
  machine: Machine = thisMachine(),
): Promise<BlastReport> {
  const address = new Address(url, machine);
  const fileSet = new FileSet(paths);
  const dependents = findDependents(fileSet, address);
  const [binding, { callers, ledger, whyUnread }] = await Promise.all([
    bindingOf(address),
    readHistory(address, options),
  ]);

  const unread = new Map(fileSet.unread);
  for (const { id } of [...fileSet.outside].filter(({ kind }) => kind === "code")) {
    const isListed = dependents.some(({ trace }) => trace.source.id === id);
    if (isListed) unread.set(`the imports of ${id}`, "They lie outside the paths searched. Add its folder.");
  }
  if (whyUnread) unread.set("the ledger", whyUnread);
  if (binding.reach === "unknown") unread.set("the binding", "The system's list of listening sockets cannot be read.");

  const files = dependents.map(fileItem).sort(byUrgency);
  const report = buildReport("blast", [
    ...files,
    ...callers,
    ...[...unread].map(([id, reason]): UnreadItem => ({ ...judgedItem(id, [], reason), kind: "unread" })),
  ]);
  const reason = files.length + callers.length === 0 ? NOTHING_FOUND : undefined;
  return { ...report, reason, url: url.origin, binding, searched: { paths, files: fileSet.sources.length }, ledger };
}

function fileItem({ trace, isCaller, tools, toolsLine }: Dependent): FileItem {
  const { id, kind } = trace.source;
  const line = toolsLine === undefined ? undefined : toolsLine + 1;
  return { ...judgedItem(id, []), kind, isCaller, tools, toolsLine: line, via: viaOf(trace) };
}

/** These names are the only text of a file that is shown, so one that looks like a key is left out. */
function viaOf({ source, line, from }: Trace, name?: string): FileItem["via"] {
  const isPlain = name !== undefined && redact(name, []) === name && !/(?:\d\D*){4}/.test(name);
  return [
    ...(from ? viaOf(from.trace, from.name) : []),
    { file: source.id, line: line + 1, name: isPlain ? name : undefined },
  ];
}

function byUrgency(a: FileItem, b: FileItem): number {
  const rank = ({ tools }: FileItem): number => TOOL_USES.indexOf(tools);
  // Those that show tools themselves come before those that only import them.
  const distance = ({ via, toolsLine }: FileItem): number => (toolsLine ? 0 : via.length);
  return (
    Number(b.isCaller) - Number(a.isCaller) || rank(a) - rank(b) || distance(a) - distance(b) || (a.id < b.id ? -1 : 1)
  );
}
