import { join } from "node:path";
import ts from "typescript";
import { expect, it } from "vitest";

const SOURCE = `
import { tool as langChainTool } from "@langchain/core/tools";
import { tool as agentsTool } from "@openai/agents";
import { tool as aiTool, type ToolSet } from "ai";
import { expectTypeOf } from "vitest";
import { z } from "zod";
import { checked } from "./checked.ts";
import type { AgentTool } from "./tool.ts";
import { webReader } from "./web-reader.ts";

const schema = z.object({ total: z.string().transform(Number) });
const get = (id: number) => fetch("/" + id);
expectTypeOf(checked(get, { schema, accept: (data) => data.total > 0 })).toEqualTypeOf<
  (id: number) => Promise<{ total: number }>
>();
expectTypeOf(checked(get)).toEqualTypeOf<(id: number) => Promise<unknown>>();
expectTypeOf(
  checked(async (id: number) => ({ id }), { accept: ({ id }) => id > 0, maxAge: { seconds: 1, since: ({ id }) => id } }),
).toEqualTypeOf<(id: number) => Promise<{ id: number }>>();
// @ts-expect-error
checked(get, { retry: 1 });
// @ts-expect-error
checked({ name: "no tool" });

const City = z.object({ city: z.string() });
const ai = aiTool({ inputSchema: City, execute: async ({ city }) => ({ city }) });
const agents = agentsTool({ name: "a", description: "", parameters: City, execute: async ({ city }) => city });
const langChain = langChainTool(async ({ city }) => city, { name: "a", schema: City });
const own: AgentTool<{ city: string }> = { name: "a", description: "", parameters: City, execute: ({ city }) => city };
const same = { ai: checked(ai, { schema: City }), agents: checked(agents), langChain: checked(langChain), own: checked(own) };
expectTypeOf(same).toEqualTypeOf({ ai, agents, langChain, own });

const inner = aiTool({ inputSchema: City, execute: checked(({ city }: { city: string }) => fetch(city), { schema }) });
const set: ToolSet = { inner, read: webReader(), retried: checked(webReader(), { retries: 1 }) };
const tools: AgentTool[] = [webReader(), own];
`;

it("keeps the types of functions and of each framework's tools", { timeout: 180_000 }, () => {
  const file = join(import.meta.dirname, "usage.ts").replaceAll("\\", "/");
  const { options } = ts.convertCompilerOptionsFromJson(
    { strict: true, module: "nodenext", types: ["node"], skipLibCheck: true, allowImportingTsExtensions: true },
    ".",
  );
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => (name === file ? SOURCE : ts.sys.readFile(name));
  const program = ts.createProgram([file], options, host);
  const usage = program.getSourceFile(file);
  expect(usage?.text).toBe(SOURCE);
  const problems = [...program.getSyntacticDiagnostics(usage), ...program.getSemanticDiagnostics(usage)];
  expect(ts.formatDiagnostics(problems, host)).toBe("");
});
