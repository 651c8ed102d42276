import { clip } from "../../../core/index.ts";
import { callsItselfRequired, isEnglish, statesLimit, summaryOf, withoutEntries } from "../facts/descriptions.ts";
import { parametersOf } from "../facts/tool-definitions.ts";
import { toolsOf } from "../facts/tools.ts";
import type { CodeRule } from "./code-rule.ts";

const INPUTS = [
  ["URL", /(^|_)(ur[li]s?|link|href)$|[a-z](Ur[li]|URL)s?$/],
  ["path", /(^|_)(file_?)?paths?$|[a-z]Paths?$|^file_?name$/i],
  ["query", /(^|_)(query|q|sql)$|[a-z]Query$/],
] as const;
/** These say how to reach a service, and not what to read. */
const SETTING = /^(base|api|connect|callback|webhook|proxy|redirect)_?ur[li]$/i;

export const vagueToolDescription: CodeRule = {
  id: "vague-tool-description",
  severity: "warning",
  description: "A tool that takes a URL, path or query says nothing of what it is not for, or calls itself required.",
  why: "The model uses it for everything, and makes up inputs such as the URL of a search page.",
  fix: "Say what the tool cannot do and where its input must come from, and do not call it required.",
  find(program) {
    return toolsOf(program).flatMap((tool) => {
      const { at, description } = tool;
      const parameters = parametersOf(tool);
      const names = parameters.map(({ name }) => name).filter((name) => !SETTING.test(name));
      const [input, pattern] = INPUTS.find(([, one]) => names.some((name) => one.test(name))) ?? [];
      if (!pattern || description === undefined) return [];
      const name = `The tool ${clip(tool.name, 64)}`.trim();
      const inputs = names.filter((one) => pattern.test(one));
      const summary = summaryOf(description);
      if (callsItselfRequired(summary, names, inputs)) {
        return [{ at, message: `${name} takes a ${input}, and its description calls it required.` }];
      }
      const ofInputs = parameters.flatMap((one) => (inputs.includes(one.name) ? [one.words] : []));
      const others = names.filter((one) => !inputs.includes(one));
      if ([withoutEntries(description, others), ...ofInputs].some(statesLimit)) return [];
      // A made-up URL fetches a page that looks like a result. A made-up path or query mostly fails in plain sight.
      const isUnsure =
        input !== "URL" ||
        names.includes("uri") ||
        description.includes("{}") ||
        !isEnglish(description) ||
        !/fetch|(?<!th|sp)read(?!y)|brows|scrap|visit|opens?\b|crawl|web(?!hook)|page|download|retriev/i.test(
          `${tool.name} ${summary}`,
        );
      const message = `${name} takes a ${input}, and its description says nothing of what it is not for.`;
      return [{ at, isUnsure, message }];
    });
  },
};
