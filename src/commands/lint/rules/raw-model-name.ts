import { clip } from "../../../core/index.ts";
import { sourcesOf } from "../facts/flow.ts";
import { isHelperCall, isModelCall, isRunAgent } from "../facts/models.ts";
import { optionsOf, optionValues, ownOptions } from "../facts/options.ts";
import { argumentsOf, every, fieldOf, isCall, lastName, type Node, pathOf } from "../syntax/tree.ts";
import type { CodeRule } from "./code-rule.ts";

const MODEL_KEY = /^(model(_?(name|id))?|llm)$/i;
/** Calls that take a model's name first. */
const TAKES_NAME =
  /^(openai|anthropic|google|groq|mistral|ollama|gateway|openrouter|provider)(\.(chat|responses|chatModel|languageModel))?$|(^|\.)(GenerativeModel|init_?chat_?model|OpenAI(Chat)?Model)$/i;
const MAKES_MODEL = /(^|\.)(Chat[A-Z]\w+|\w*(Agent|LLM|Model|OpenAI)|create_?\w*[aA]gent)$/;
const WELL_KNOWN =
  /^([\w.-]+[/:])?(gpt-|chatgpt-|o[134](-|$)|claude-|gemini-|gemma\d|(code)?llama-?\d|mi[sx]tral[-:]|qwen\d|deepseek-|grok-|phi-?\d|command-r)[\w.:-]*$/i;

function namesGiven(call: Node): Node[] {
  if (isRunAgent(call))
    return optionValues(ownOptions(call), MODEL_KEY)
      .flatMap(sourcesOf)
      .flatMap((model) => fieldOf(model, /^name$/) ?? []);
  const unnamed = isHelperCall(call) || isCall(call, /^(chat|ask|complete|generate)$/) ? argumentsOf(call) : [];
  const wellKnown = unnamed.flatMap(sourcesOf).filter(({ name }) => WELL_KNOWN.test(name));
  if (wellKnown.length > 0) return wellKnown;
  if (isModelCall(call)) return optionValues(optionsOf(call), MODEL_KEY);
  if (isCall(call, TAKES_NAME) && call.kids[1]?.kind !== "field") return call.kids.slice(1, 2);
  return isCall(call, MAKES_MODEL) && /chat|llm|openai/i.test(call.name)
    ? optionValues(ownOptions(call), MODEL_KEY)
    : [];
}

/** What is kept under a name such as `model`, or given first to an agent, wherever it goes from there. */
function storedAsModel(node: Node): Node[] {
  if (node.kind === "call") return isCall(node, /Agent$/) ? node.kids.slice(1, 2) : [];
  const label = node.kind === "assign" ? lastName(pathOf(node.kids[0])) : node.name;
  return /model(_?(name|id))?$|^llm$/i.test(label) ? node.kids.slice(-1).flatMap(sourcesOf) : [];
}

export const rawModelName: CodeRule = {
  id: "raw-model-name",
  severity: "error",
  description: "A model name is not among the configured aliases.",
  why: "The gateway refuses a name that it does not know, and the feature goes dead unnoticed.",
  fix: "Use one of the configured aliases, or add this name to them.",
  find(program) {
    const { aliases } = program.settings;
    if (aliases.length === 0) return [];
    const given = every(program, "call").flatMap(namesGiven).flatMap(sourcesOf);
    const stored = every(program, "assign", "field", "param", "call")
      .flatMap(storedAsModel)
      .filter(({ name }) => WELL_KNOWN.test(name));
    // LiteLLM and LangChain put the provider before the name that they send.
    const isAlias = (name: string): boolean =>
      aliases.includes(name) || aliases.includes(name.replace(/^[\w-]+[/:]/, ""));
    return [...given, ...stored]
      .filter(
        ({ kind, kids, name }) => kind === "text" && kids.length === 0 && /^[\w.:/@-]+$/.test(name) && !isAlias(name),
      )
      .map((at) => ({ at, message: `The model name ${clip(at.name, 80)} is not among the configured aliases.` }));
  },
};
