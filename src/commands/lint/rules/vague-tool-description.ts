import { clip } from "../../../core/index.ts";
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
const STATES_LIMIT =
  /\b(not|never|only|cannot|avoid|instead|unless|except|no|rather than|limited to|must (be|come|start))\b|n\\?['’]t\b/i;
const CALLS_ITSELF_REQUIRED =
  /\b(required|mandatory|essential) (for|before|when(ever)?|to (answer|research)|tool|step|on every)\b|(^|[.!] )\W*(required|mandatory)\s*[:.!,-]|\b(this( tool)?|it|use) is (required|mandatory)|\b(always|must( always)?) (use|call) (this|it)\b(?!( tool)? before (execut|runn|call|us)ing)|\bmust (always )?be (used|called) (for|on) (all|any|every)/i;

const OTHERWISE_REQUIRED =
  /\b(not|never|format|fields?|param(eter)?s?|arguments?|information|data|key|\w+_(id|key|text))\W+((is|are) )?(required|mandatory)/gi;

export const vagueToolDescription: CodeRule = {
  id: "vague-tool-description",
  severity: "error",
  description: "A tool that takes a URL, path or query says nothing of what it is not for, or calls itself required.",
  why: "The model uses it for everything, and makes up inputs such as the URL of a search page.",
  fix: "Say what the tool cannot do and where its input must come from, and do not call it required.",
  find(program) {
    return toolsOf(program).flatMap((tool) => {
      const { at, description } = tool;
      const { names: all, words } = parametersOf(tool);
      const names = all.filter((name) => !SETTING.test(name));
      const [input] = INPUTS.find(([, pattern]) => names.some((name) => pattern.test(name))) ?? [];
      if (!input || description === undefined) return [];
      const name = `The tool ${clip(tool.name, 64)}`.trim();
      // A docstring goes on to its arguments, which may well be required.
      const [summary = ""] = description.split(/\n[\s\d.*#]*(?:Args|Arguments|(?:Required )?Parameters|:param)\b/);
      if (CALLS_ITSELF_REQUIRED.test(summary.trim().replace(OTHERWISE_REQUIRED, ""))) {
        return [{ at, message: `${name} takes a ${input}, and its description calls it required.` }];
      }
      if (STATES_LIMIT.test(`${description} ${words}`)) return [];
      // A made-up URL fetches a page that looks like a result. A made-up path or query mostly fails in plain sight.
      const isUnsure =
        input !== "URL" ||
        names.includes("uri") ||
        description.includes("{}") ||
        !/fetch|(?<!th|sp)read(?!y)|brows|scrap|visit|opens?\b|crawl|web(?!hook)|page|download|retriev/i.test(
          `${tool.name} ${summary}`,
        );
      const message = `${name} takes a ${input}, and its description says nothing of what it is not for.`;
      return [{ at, isUnsure, message }];
    });
  },
};
