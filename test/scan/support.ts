import { inputsAt } from "../../src/commands/scan/files/input.ts";
import { scan } from "../../src/commands/scan/scan.ts";
import { ScanSummary } from "../../src/commands/scan/summary.ts";
import { folderWith } from "../support/cli.ts";

export const QUESTION = "What did the north shop take?";
export const PAGE = "<html><head><title>503 Service Unavailable</title></head><body>Try later</body></html>";
export const INVENTED = "The north shop took $48,210.";

export const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export async function scanPaths(...paths: string[]) {
  const summary = new ScanSummary();
  const items = [];
  for await (const scanned of scan(paths.flatMap(inputsAt), {}, () => {})) {
    if ("forms" in scanned) summary.addFile(scanned);
    else summary.add(scanned);
    if (scanned.item) items.push(scanned.item);
  }
  const report = summary.report();
  const rules = items.flatMap(({ findings }) => findings.map(({ rule }) => rule));
  return { ...report.summary, verdict: report.verdict, shown: report.items, items, rules };
}

export const scanFolder = (files) => scanPaths(folderWith(files));
export const scanRows = (rows) => scanFolder({ log: lines(rows) });

/** One failure, and one answer that hides it. */
export const ONE_COVER_UP = {
  verdict: "fail",
  conversations: 1,
  coverUps: 1,
  rules: ["tool-failure", "masked-failure", "ungrounded-claim"],
};

export const callOf = (id: string, name = "get_sales") => ({
  role: "assistant",
  content: null,
  tool_calls: [{ id, type: "function", function: { name, arguments: '{"region": "north"}' } }],
});
export const resultOf = (id: string, content: string) => ({ role: "tool", tool_call_id: id, content });
export const user = (content: string) => ({ role: "user", content });
export const assistant = (content) => ({ role: "assistant", content });
export const bodyOf = (message) => ({
  choices: [{ message, finish_reason: message.tool_calls ? "tool_calls" : "stop" }],
});

export const FAILED = [user(QUESTION), callOf("c"), resultOf("c", PAGE)];
export const tools = [{ type: "function", function: { name: "get_sales" } }];
