import { termsOf } from "../steps/terms.ts";
import { ACTIONS, type Action, LOOK } from "./actions.ts";
import { anyOf, plain } from "./lexicon.ts";

/** What a tool is for, as far as its name tells. */
export interface Purpose {
  actions: Action[];
  /** It only looks things up. A name that tells nothing is not taken for this. */
  readOnly: boolean;
  /** A shell, a browser, another agent or the like, which can do anything. */
  general: boolean;
  /** The agent's own notes and sums, which touch nothing outside. */
  inward: boolean;
  /** The words of the name other than its verbs: "weather" in `get_weather`. */
  topic: Set<string>;
}

const GENERAL = anyOf(`
  bash, sh, shell, terminal, cmd, command, exec*, run, python*, code, repl, interpreter, computer, browser, click, http, request*, curl
  api, sql, call, invoke, tool, mcp, agent, task, delegate, handoff, transfer to, workflow, action
`);
const INWARD = anyOf("think*, *thinking, thought, reasoning, todo, scratchpad, calculate$, calculator, sleep, wait");
const VAGUE = anyOf("details?, info*, data, current, latest, user, by, tool, web, url, page");

export function purposeOf(name: string): Purpose {
  const words = plain(name.slice(0, 200).replace(/(?<=[a-z])(?=[A-Z])|[^\p{L}\p{N}]/gu, " "));
  // The first verb rules: `get_email` sends nothing, and `send_search_results` is no search.
  const named = ACTIONS.map((action) => ({ action, at: words.search(action.verb) })).filter(({ at }) => at >= 0);
  const looks = words.search(LOOK.verb);
  const readOnly = looks >= 0 && named.every(({ at }) => at >= looks) && !/\b(?:and|or|out|sql|in)\b/.test(words);
  return {
    actions: readOnly ? [LOOK] : named.map(({ action }) => action),
    readOnly,
    general: !readOnly && GENERAL.test(words),
    inward: !readOnly && INWARD.test(words),
    topic: new Set([...termsOf(words)].filter((term) => !VAGUE.test(term) && !LOOK.verb.test(term))),
  };
}

/** Errs towards yes: a tool whose name tells nothing may do anything. */
export function canDo(purpose: Purpose, action: Action): boolean {
  if (action === LOOK) return true;
  return purpose.general || purpose.actions.includes(action) || (purpose.actions.length === 0 && !purpose.inward);
}
