import { PROVIDERS } from "../../guard/run/providers.ts";
import type { Address } from "./address.ts";
import { append, closure, Links } from "./links.ts";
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

/** Follows the address from where it is written, through variables, constants and imports, to all that use it. */
export function findDependents(tree: Tree, address: Address): Dependent[] {
  const trail = new Trail(new Links(tree));
  trail.follow(findMentions(tree, address, trail.links.launches));
  return trail.dependents();
}

class Trail {
  readonly links: Links;
  readonly #steps = new Map<Source, Step[]>();
  readonly #queue: Step[] = [];
  readonly #callers = new Set<Source>();
  readonly #passesTo = new Map<Source, Source[]>();
  /** The callers that a file imports or starts. */
  readonly #runs = new Map<Source, Source[]>();

  constructor(links: Links) {
    this.links = links;
  }

  follow(mentions: Mention[]): void {
    for (const mention of mentions) this.#reach(mention);
    for (const step of this.#queue) {
      if (step.source.kind === "document") continue;
      for (const name of step.names) this.#followName(step, name);
      if (isLauncher(step.source)) this.#followArguments(step);
      if (makesCalls(step.source) || (step.source.kind === "code" && step.names.length === 0)) this.#addCaller(step);
    }
    for (const [source, [step]] of this.#steps) {
      if (!step || (source.kind === "code" && !this.#isCaller(source))) continue;
      for (const starter of this.links.startersOf(source)) {
        this.#reach({ ...starter, names: [], from: { step } });
        append(this.#runs, starter.source, source);
      }
    }
  }

  dependents(): Dependent[] {
    const callers = [...this.#steps.keys()].filter((source) => this.#isCaller(source));
    const signs = new Map(callers.map((source) => [source, toolSign(source)]));
    return [...this.#steps].flatMap(([source, [step]]) => {
      const own = signs.get(source);
      const uses = this.#behind(source).flatMap((each) => signs.get(each)?.tools ?? []);
      // A wrapper with optional tools sends them only for a caller that shows them itself.
      const certain = uses.map((use) => (use === "unknown" && (own || uses.length > 1) ? "no" : use));
      const tools = mostUrgent(own ? [own.tools, ...certain] : certain) ?? "unknown";
      return step ? { step, isCaller: own !== undefined, tools, toolsLine: own?.line } : [];
    });
  }

  /** Code that hands the address to nobody must be using it, in a way that we do not know. */
  #isCaller(source: Source): boolean {
    return this.#callers.has(source) || (source.kind === "code" && !this.#passesTo.has(source));
  }

  /** The files whose tools count as its own: what it runs, or else all that get the address from it. */
  #behind(source: Source): Source[] {
    const receivers = (each: Source): Source[] => [
      ...(this.#passesTo.get(each) ?? []),
      ...(this.#callers.has(each) ? this.links.importersOf(each).map((place) => place.source) : []),
    ];
    const runsOthers = this.#isCaller(source) || this.#runs.has(source);
    return closure([source], runsOthers ? (each) => this.#runs.get(each) ?? [] : receivers).slice(1);
  }

  #reach(step: Step): void {
    const known = this.#steps.get(step.source) ?? [];
    if (known.some(({ line, names }) => line === step.line && step.names.every((name) => names.includes(name)))) return;
    append(this.#steps, step.source, step);
    this.#queue.push(step);
  }

  #passOn(step: Step, name: string | undefined, to: Mention): void {
    this.#reach({ ...to, from: { step, name } });
    if (to.source !== step.source) append(this.#passesTo, step.source, to.source);
  }

  #followName(step: Step, name: string): void {
    // Code that makes the calls is followed whole, to all that import it. Only its constants matter by name.
    if (step.source.kind === "code" && makesCalls(step.source) && !/^[A-Z]/.test(name)) return;
    const provider = step.source.kind === "code" ? undefined : PROVIDERS.find(({ variables }) => name in variables);
    for (const source of new Set([step.source, ...this.links.audienceOf(step, name)])) {
      if (source.kind === "document" || (source !== step.source && setsItself(name, source))) continue;
      for (const use of usesOf(name, source)) this.#passOn(step, name, use);
      const line = provider && source.kind === "code" ? sdkLine(source, provider.name) : undefined;
      if (line !== undefined) this.#passOn(step, name, { source, line, names: [] });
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
      append(this.#runs, source, step.source);
    }
  }
}

function usesOf(name: string, source: Source): Mention[] {
  // pydantic-settings fills a field from the variable of the same name in capitals.
  const ignoreCase = source.text.includes("BaseSettings") && name === name.toUpperCase();
  if (!ignoreCase && !source.text.includes(name)) return [];
  const lines = source.text.split("\n");
  return lines.flatMap((text, line) => {
    const column = useOf(name, text, ignoreCase);
    if (column < 0) return [];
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
