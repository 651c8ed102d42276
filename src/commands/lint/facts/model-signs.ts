import { every, type Module, type Node } from "../syntax/tree.ts";
import { reachOf, runBy, targetsOf } from "./calls.ts";
import { staticTextOf } from "./flow.ts";
import { clientOf } from "./http.ts";
import { importedRoot } from "./imports.ts";
import { memoize } from "./memoize.ts";
import { option, qualifiedName } from "./options.ts";

// "Agent", "chain" and "model" also name things that have nothing to do with language models. This tells them apart.

const LIBRARY =
  /langchain|langgraph|openai|anthropic|(?<![a-z])(lite|v)?llm|crewai|pydantic_ai|llama|mastra|smolagents|voltagent|autogen|swarms?\b|\b(agno|strands|adk|haystack)\b|^(ai|agents)(\.|$)/i;
const AGENT_SETTING = /^(llm|instructions|system_?(prompt|message)|tools|backstory)$/i;
const PROMPTING = /prompt|messages|chat|complet|(?<![a-z])llm|question|instruction|^\$?(text|system)$/i;
const SENDS = /(^|[._])(send|request|post|invoke|generate|ask|exec|spawn|shell_exec|subprocess)/i;
const COMPUTES = /\.(predict\w*|fit\w*|decision_function)$|simulat/i;

const importsLibrary = memoize(
  (module: Module) =>
    every(module, "import").some((node) => {
      const from = node.kids[0]?.name ?? "";
      // `agents` is OpenAI's package, unless the project has a module of that name.
      return LIBRARY.test(from) && !(from.startsWith("agents") && importedRoot(node, from));
    }),
  false,
);

/** Whether a call on an agent or a chain is on one of a library for models, or on one that is set up like it. */
export function isAboutModels(call: Node): boolean {
  return (
    importsLibrary(call.module) ||
    LIBRARY.test(qualifiedName(call).replace(/^agents\.(?!Agent\.)/, "")) ||
    option(call, AGENT_SETTING) !== undefined ||
    staticTextOf(option(call, /^model$/)) !== ""
  );
}

/** Whether a call may prompt a model. Not if its function is among the sources, and shows no sign of that. */
export function mayHidePrompting(call: Node): boolean {
  const nodes = targetsOf(call).flatMap(reachOf).flatMap(runBy);
  const calls = nodes.filter(({ kind }) => kind === "call");
  if (nodes.length === 0) return true;
  if (calls.some(({ name }) => COMPUTES.test(name))) return false;
  return (
    calls.some((inner) => SENDS.test(inner.name) || clientOf(inner)) ||
    nodes.some(({ kind, name }) => kind !== "text" && PROMPTING.test(name))
  );
}
