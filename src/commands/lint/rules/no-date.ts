import { callersOf, functionsOf } from "../facts/calls.ts";
import { flowOf, ingredientsOf, sourcesOf } from "../facts/flow.ts";
import { memoize } from "../facts/memoize.ts";
import { isHelperCall, isModelCall, isRunAgent, TOOLS_KEY } from "../facts/models.ts";
import { isOff, optionsOf, optionValues, ownOptions, setupOf } from "../facts/options.ts";
import { describeTools } from "../facts/tools.ts";
import { resultsOf } from "../facts/values.ts";
import { argumentsOf, decoratorsOf, every, fieldOf, isCall, type Node, type Program, pathOf } from "../syntax/tree.ts";
import type { CodeRule } from "./code-rule.ts";

const MAKES_AGENT = /(^|\.)((?!run)\w*Agent|create_?\w*agent|initialize_agent|bind_?tools)$/i;
const RESEARCH_NAME =
  /^[^:]*(web_?(search|reader|fetch)|search_?(the_?)?(web|internet|news)|internet|brows|news|research|scrape|tavily|serp|duckduckgo|google_?search|brave|(fetch|read|visit|open|get)_?(url|page|web))/i;
const RESEARCH_WORDS =
  /\b(search\w*|read\w*|fetch\w*|brows\w*)\b[^.]*\b(web|internet|online|news)|\bweb (search|page)|\bresearch\b/i;
const CLOCK =
  /^(Date|date|gmdate|now|today|DateTime(Immutable)?|dayjs|moment)$|(^|\.)(today|now|utcnow|strftime|plainDateISO)$/;
const TELLS_DATE = /^(dateLine|inject_date|add_datetime\w*)$/;
const INSTRUCTIONS = /^(system\w*|instructions|backstory|goal)$/i;
const PROMPT = /^(messages|prompt|input|contents|system\w*|instructions|backstory|goal)$/i;

function toolsGiven(call: Node): Node[] {
  if (isRunAgent(call)) return [];
  if (isModelCall(call) && !isHelperCall(call))
    return optionValues(call.module.family === "php" ? optionsOf(call) : ownOptions(call), TOOLS_KEY);
  if (!isCall(call, MAKES_AGENT) && !isHelperCall(call)) return [];
  const named = optionValues(ownOptions(call), TOOLS_KEY);
  return named.length > 0
    ? named
    : argumentsOf(call).filter(({ kind, name }) => kind === "list" || /tools/i.test(name));
}

/** The calls and messages that a reading of the clock gets into. */
const datedIn = memoize((program: Program): Node[] => {
  const clocks = every(program, "call").filter(
    ({ name }) => CLOCK.test(name) && !/^(Date|performance)\.now$/.test(name),
  );
  const takesPrompt = (node: Node): boolean => isModelCall(node) || isCall(node, /(^|\.)(Task|SystemMessage)$/);
  const isHook = ({ kind, scope }: Node): boolean =>
    kind === "return" && decoratorsOf(scope).some((decorator) => /prompt|instructions/.test(pathOf(decorator)));
  return clocks
    .flatMap((clock) => flowOf([clock], { endsAt: takesPrompt }))
    .filter((node) => takesPrompt(node) || isHook(node));
}, []);

/** An agent may be told the date where it is run, by a task, or by a hook. */
function isRunWithDate(agent: Node): boolean {
  return datedIn(agent.module.program).some((dated) => {
    if (dated.module === agent.module) return !isModelCall(agent);
    return dated.kind === "call" && [...setupOf(dated), ...argumentsOf(dated).flatMap(sourcesOf)].includes(agent);
  });
}

function isToldDate(call: Node, tools: readonly string[]): boolean {
  const given = ingredientsOf([call, ...setupOf(call)]);
  // A prompt may be a function, which is asked anew for each run.
  const hooks = optionValues(optionsOf(call), PROMPT).flatMap(functionsOf).flatMap(resultsOf);
  const parts = [...given, ...ingredientsOf(hooks)];
  const tells = (part: Node): boolean =>
    isCall(part, CLOCK) ||
    (part.kind === "field" && TELLS_DATE.test(part.name) && !isOff(part.kids[0])) ||
    (part.kind === "text"
      ? /\{\w*(date|today|now)\w*\}/i.test(part.name)
      : /^\$?(today|current_?date)/i.test(part.name));
  return (
    parts.some(tells) ||
    isRunWithDate(call) ||
    tools.some((tool) => /^[^:]*(current_?(date|time)|today|get_?(date|time)|clock)/i.test(tool))
  );
}

function isLoaded(part: Node): boolean {
  return (
    isCall(part, /read_?(text|file)|^open$|file_get_contents|load|pull/i) ||
    (part.kind === "import" && /prompt|instruction/i.test(part.name))
  );
}

/** False where a loaded file, a framework or an unknown caller may add the date to the prompt. */
function showsWholePrompt(call: Node): boolean {
  const options = optionsOf(call);
  const prompts = [...optionValues(options, PROMPT), ...(isHelperCall(call) ? argumentsOf(call) : [])];
  const roleOf = (node: Node): string => (node.kind === "object" && fieldOf(node, /^role$/)?.name) || "";
  const partsOf = (values: Node[]): Node[] =>
    ingredientsOf(values, (node) => isModelCall(node) || roleOf(node) === "tool");
  const parts = partsOf(prompts);
  const instructions = [
    ...optionValues(options, INSTRUCTIONS),
    ...parts.flatMap((part) => (/^(system|developer)$/.test(roleOf(part)) && fieldOf(part, /^content$/)) || []),
  ];
  // If the instructions are in the source, it does not matter where the user's question comes from.
  const framing = instructions.length > 0 ? instructions : prompts;
  return (
    prompts.length > 0 &&
    !parts.some(isLoaded) &&
    !partsOf(framing).some(({ kind, scope }) => kind === "param" && callersOf(scope).length === 0) &&
    !instructions.flatMap(sourcesOf).some(({ kind }) => /^(member|index|import)$/.test(kind)) &&
    !optionValues(options, /^messages$/)
      .flatMap(sourcesOf)
      .some(({ kind }) => kind === "param")
  );
}

export const noDate: CodeRule = {
  id: "no-date",
  severity: "warning",
  description: "An agent with research tools is never told today's date.",
  why: "The model assumes the year of its training, and presents old facts as current.",
  fix: "Put today's date in the system prompt, from the clock.",
  find(program) {
    const agents = every(program, "call").filter((call) => {
      const tools = toolsGiven(call).flatMap(describeTools);
      return tools.some((tool) => RESEARCH_NAME.test(tool) || RESEARCH_WORDS.test(tool)) && !isToldDate(call, tools);
    });
    // The calls of one function are one agent.
    return agents
      .filter((call, at) => agents[at - 1]?.scope !== call.scope || !isModelCall(call))
      .map((at) => ({
        at,
        isUnsure: !showsWholePrompt(at),
        message: "This agent has tools for research, and is never told today's date.",
      }));
  },
};
