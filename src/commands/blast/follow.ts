import { addTo, closure } from "../../core/index.ts";
import { PROVIDERS } from "../../harness/index.ts";
import type { Address } from "./address.ts";
import { Links } from "./links.ts";
import { findMentions, type Mention } from "./mentions.ts";
import { isGlobalName, namesGiven, setsItself, useOf } from "./names.ts";
import { isLauncher, type Source } from "./source.ts";
import { makesCalls, mostUrgent, sdkLine, type ToolUse, toolSign } from "./tools.ts";
import type { Tree } from "./tree.ts";

/** One place on the way from the address to a file. */
export interface Step extends Mention {
  /** The step before, and the name by which this one reads it. */
  from?: { step: Step; name?: string };
}

export interface Dependent {
  /** The first way by which the address reaches it. */
  step: Step;
  /** It makes the calls, or imports code that does. The others set the address, or start such code. */
  isCaller: boolean;
  tools: ToolUse;
  toolsLine?: number;
}

const MOST_NAMES = 1000;
/** Code that keeps the address under any other name, such as `data`, is followed whole. */
const ADDRESS_NAME = /ur[li]|host|port|base|endpoint|addr|server|proxy|gateway|upstream|api|llm|config|settings/i;

/** Follows the address from where it is written, through variables, constants and imports, to all that use it. */
export function findDependents(tree: Tree, address: Address): Dependent[] {
  const trail = new Trail(new Links(tree));
  trail.follow(findMentions(tree, address, trail.links.launches));
  for (const { id } of trail.unfollowed) {
    tree.unread.set(id, `Its variables were not followed, since ${MOST_NAMES} already had been. Search fewer folders.`);
  }
  return trail.dependents();
}

class Trail {
  readonly links: Links;
  /** Files with a name that came after the limit. */
  readonly unfollowed = new Set<Source>();
  readonly #steps = new Map<Source, Step[]>();
  readonly #queue: Step[] = [];
  readonly #followed = new Set<string>();
  readonly #callers = new Set<Source>();
  readonly #passesTo = new Map<Source, Source[]>();
  readonly #starts = new Map<Source, Source[]>();

  constructor(links: Links) {
    this.links = links;
  }

  follow(mentions: Mention[]): void {
    for (const mention of mentions) this.#reach(mention);
    while (this.#queue.length > 0) {
      for (const step of this.#queue.splice(0)) this.#advance(step);
      if (this.#queue.length > 0) continue;
      for (const [source, [step]] of this.#steps) if (step && this.#isCaller(source)) this.#addCaller(step);
    }
    for (const [source, [step]] of this.#steps) {
      if (!step || (source.kind === "code" && !this.#isCaller(source))) continue;
      for (const starter of this.links.startersOf(source)) {
        this.#reach({ ...starter, names: [], from: { step } });
        addTo(this.#starts, starter.source, source);
      }
    }
  }

  dependents(): Dependent[] {
    const callers = [...this.#steps.keys()].filter((source) => this.#isCaller(source));
    const signs = new Map(callers.map((source) => [source, toolSign(source)]));
    const senders = callers.filter((source) => signs.get(source)?.tools === "yes");
    for (const source of closure(senders, (each) => this.#importers(each))) {
      signs.set(source, { ...signs.get(source), tools: "yes" });
    }
    return [...this.#steps].flatMap(([source, [step]]) => {
      const own = signs.get(source);
      const uses = own ? [own.tools] : this.#behind(source).flatMap((each) => signs.get(each)?.tools ?? []);
      // A wrapper with optional tools sends them only for a caller that shows them itself.
      const tools = mostUrgent(uses.map((use) => (use === "unknown" && uses.length > 1 ? "no" : use))) ?? "unknown";
      return step ? { step, isCaller: own !== undefined, tools, toolsLine: own?.line } : [];
    });
  }

  #advance(step: Step): void {
    const { source, names } = step;
    if (source.kind === "document") return;
    const isCode = source.kind === "code";
    const isCalling = this.#callers.has(source) || makesCalls(source);
    // Code that makes the calls is followed whole, to all that import it. Only its constants matter by name.
    const followed = names.filter((name) => !isCode || isGlobalName(name) || (!isCalling && ADDRESS_NAME.test(name)));
    for (const name of followed) this.#followName(step, name);
    if (isLauncher(source)) this.#followArguments(step);
    if (isCalling || (isCode && followed.length === 0)) this.#addCaller(step);
  }

  #importers(source: Source): Source[] {
    return this.#callers.has(source) ? this.links.importersOf(source).map((place) => place.source) : [];
  }

  /** Code that hands the address to nobody must be using it, in a way that we do not know. */
  #isCaller(source: Source): boolean {
    return this.#callers.has(source) || (source.kind === "code" && !this.#passesTo.has(source));
  }

  /** The files whose tools count as a setting's own: what it starts, or else all that get the address from it. */
  #behind(source: Source): Source[] {
    if (this.#starts.has(source)) return closure([source], (each) => this.#starts.get(each) ?? []);
    return closure([source], (each) => [...(this.#passesTo.get(each) ?? []), ...this.#importers(each)]);
  }

  #reach(step: Step): void {
    const known = this.#steps.get(step.source) ?? [];
    if (known.some(({ line, names }) => line === step.line && step.names.every((name) => names.includes(name)))) return;
    addTo(this.#steps, step.source, step);
    this.#queue.push(step);
  }

  #passOn(step: Step, name: string | undefined, to: Mention): void {
    this.#reach({ ...to, from: { step, name } });
    if (to.source !== step.source) addTo(this.#passesTo, step.source, to.source);
  }

  #followName(step: Step, name: string): void {
    // A constant has the same readers, whichever of its file's lines set it.
    const key = `${step.source.path} ${isLauncher(step.source) ? step.line : ""} ${name}`;
    if (this.#followed.has(key)) return;
    if (this.#followed.size >= MOST_NAMES) {
      this.unfollowed.add(step.source);
      return;
    }
    this.#followed.add(key);
    const provider = step.source.kind === "code" ? undefined : PROVIDERS.find(({ variables }) => name in variables);
    for (const source of new Set([step.source, ...this.links.audienceOf(step, name)])) {
      const uses = source.kind === "document" ? [] : usesOf(name, source);
      const line = provider && source.kind === "code" ? sdkLine(source, provider.name) : undefined;
      if (line !== undefined) uses.push({ source, line, names: [] });
      if (uses.length === 0 || (source !== step.source && setsItself(name, source))) continue;
      for (const use of uses) this.#passOn(step, name, use);
    }
  }

  /** An address on a command line goes to the program of that line. */
  #followArguments(step: Step): void {
    if (step.names.some(isGlobalName)) return;
    for (const launch of this.links.launchesAt(step)) {
      if (step.line < launch.line || step.line > launch.lastLine) continue;
      for (const source of launch.programs) this.#passOn(step, undefined, { source, line: 0, names: [] });
    }
  }

  #addCaller(step: Step): void {
    if (this.#callers.has(step.source)) return;
    this.#callers.add(step.source);
    for (const { source, line } of this.links.importersOf(step.source)) {
      this.#reach({ source, line, names: [], from: { step } });
    }
  }
}

function usesOf(name: string, source: Source): Mention[] {
  // pydantic-settings fills a field from the variable of the same name in capitals.
  const ignoreCase = isGlobalName(name) && source.text.includes("BaseSettings");
  if (!ignoreCase && !source.text.includes(name)) return [];
  const lines = source.text.split("\n");
  return lines.flatMap((text, line) => {
    const column = useOf(name, text, ignoreCase);
    // In a config, only a variable or an interpolation reads another value.
    const isWord = source.kind === "config" && !isGlobalName(name) && !/[{(*.]/.test(text[column - 1] ?? "");
    if (column < 0 || (isWord && text[column] !== "$")) return [];
    const given = namesGiven(source, lines, line, column);
    const field = ignoreCase ? [text.slice(column, column + name.length)] : [];
    // An import, or `const { NAME } = process.env`, keeps the value under the name that it has.
    return { source, line, names: given.length + field.length > 0 ? [...given, ...field] : keptAs(name, text, source) };
  });
}

function keptAs(name: string, text: string, { kind }: Source): string[] {
  if (kind !== "code" || /^\s*return\b/.test(text)) return [];
  return [new RegExp(`${name} as (\\w+)`).exec(text)?.[1] ?? name];
}
