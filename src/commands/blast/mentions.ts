import { contains } from "../../core/index.ts";
import type { Address } from "./address.ts";
import { importLines } from "./imports.ts";
import type { Launch } from "./launches.ts";
import { namesGiven, setsItself, useOf } from "./names.ts";
import type { Place, Source } from "./source.ts";
import type { Tree } from "./tree.ts";

/** A place that holds the address, and the names under which it keeps it. */
export interface Mention extends Place {
  names: string[];
}

/** A variable that holds a host or a port alone. */
interface Half extends Place {
  name: string;
  part: "host" | "port";
  isOurs: boolean;
}

const HALF =
  /(?<![\w-])([\w-]{0,40}?(host(?:_?name)?|addr(?:ess)?|ip|server|port))["']?\]?(?:: *\w+ *=| *(?::=|=>|[=:]))([^\n]{0,200})/gi;
const LISTENS =
  /\b(?:listen|bind|serve|ListenAndServe|\w*HTTPServer|(?:app|uvicorn)\.run|run_app)\s*\(|--(?:bind|listen)\b/;
const CONTEXT = 100;
/** A longer one is minified, and its variables mean nothing. */
const LONGEST_LINE = 2000;
const OLLAMA_PORT = 11434;

/** Where the address is written out: whole, in halves, or as the default of a client. */
export function findMentions(tree: Tree, address: Address, launches: Launch[]): Mention[] {
  const ports = tree.sources
    .filter(({ text }) => text.includes(String(address.port)))
    .flatMap((each) => halvesIn(each, address));
  const services = launches.flatMap(({ source, published = [] }) =>
    published.filter(({ port }) => address.isLocal && port === address.port).map(({ inside }) => ({ source, inside })),
  );
  return tree.sources.flatMap((source) => {
    const isInReach = (other: Source): boolean => contains(tree.homeOf(other), source.path);
    const others = services.filter((service) => isInReach(service.source)).map(({ inside }) => inside);
    const halves = ports.filter(
      (half) =>
        half.source === source ||
        (half.isOurs && source.text.includes(half.name) && isInReach(half.source) && !setsItself(half.name, source)),
    );
    const found = [...written(source, address, others, halves), ...pairs(source, halves)];
    return found.length > 0 ? found : byDefault(source, address);
  });
}

function written(source: Source, address: Address, others: string[], halves: Half[]): Mention[] {
  const mayHold = (text: string): boolean => address.mayBeIn(text) || others.some((other) => text.includes(other));
  const variables = halves.filter(({ isOurs }) => isOurs);
  if (variables.length === 0 && !mayHold(source.text)) return [];
  const lines = source.text.split("\n");
  return lines.flatMap((text, line) => {
    const whole = mayHold(text) ? address.offsetsIn(text, others) : [];
    const columns = whole.length > 0 || text.length > LONGEST_LINE ? whole : composed(text, address, variables);
    return columns
      .filter((column) => isInUse(source, text.slice(Math.max(0, column - CONTEXT), column)))
      .map((column) => ({ source, line, names: namesGiven(source, lines, line, column) }));
  });
}

/** Not by the server itself, nor in a sentence such as "try http://localhost:4000". */
function isInUse({ kind }: Source, before: string): boolean {
  const isInSentence = kind === "code" && /(?<![\w-])[a-z.]+ $/i.test(before) && !/\b(?:curl|wget)\b/.test(before);
  return !isInSentence && !LISTENS.test(before);
}

/** Such as `http://localhost:${LLM_PORT}`, or `f"http://{HOST}:4000"`. */
function composed(text: string, address: Address, halves: Half[]): number[] {
  const uses = (part: Half["part"]): number[] =>
    halves
      .filter((half) => half.part === part)
      .map(({ name }) => useOf(name, text))
      .filter((at) => at >= 0);
  const [hostVariables, portVariables] = [uses("host"), uses("port")];
  if (hostVariables.length > 0 && new RegExp(`:${address.port}\\b`).test(text)) return hostVariables.slice(0, 1);
  if (portVariables.length === 0) return [];
  const host = hostVariables[0] ?? address.hostIn(text);
  return host >= 0 && !/^[^\s:]*:\d/.test(text.slice(host)) ? [Math.min(host, ...portVariables)] : [];
}

function halvesIn(source: Source, address: Address): Half[] {
  const isPort = new RegExp(`^[^\\d]{0,80}(?<![\\w.])${address.port}(?![\\w.:])`);
  return source.text.split("\n").flatMap((text, line) => {
    if (text.length > LONGEST_LINE || LISTENS.test(text)) return [];
    const halves: Half[] = [];
    // Values overlap the next assignment on their line, so each search resumes after the name.
    const pattern = new RegExp(HALF);
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [whole, name = "", suffix = "", value = ""] = match;
      const part = /port/i.test(suffix) ? "port" : "host";
      const own = value.replace(/[\s,]+["']?[\w-]+["']?\s*[=:](?!\/).*/, "");
      const isOurs = part === "port" ? isPort.test(own) : address.hostIn(own) >= 0 && !/[a-z\d\]]:\d/i.test(own);
      halves.push({ source, line, name, part, isOurs });
      pattern.lastIndex = match.index + whole.length - value.length;
    }
    return halves;
  });
}

/** A port with the nearest host of the same prefix, such as `LLM_HOST` and `LLM_PORT`. */
function pairs(source: Source, halves: Half[]): Mention[] {
  const prefix = ({ name }: Half): string =>
    name.replace(/(?:host(?:_?name)?|addr(?:ess)?|ip|server|port)$/i, "").toLowerCase();
  const own = halves.filter((half) => half.source === source);
  return own.flatMap((port) => {
    if (port.part !== "port" || !port.isOurs) return [];
    const [host] = own
      .filter((half) => half.part === "host" && prefix(half) === prefix(port))
      .sort((a, b) => Math.abs(a.line - port.line) - Math.abs(b.line - port.line));
    return host?.isOurs ? { source, line: port.line, names: [port.name] } : [];
  });
}

/** Ollama's clients go to its port on this machine unless they are told otherwise. */
function byDefault(source: Source, address: Address): Mention[] {
  if (!address.isLocal || address.port !== OLLAMA_PORT || source.kind !== "code") return [];
  const client = importLines(source).find(({ text }) => /ollama/i.test(text) && !/["' ]\.\.?[/\w]/.test(text));
  return client && !/(?:host|base_?url)["']? *[=:] *["']http/i.test(source.text)
    ? [{ source, line: client.line, names: [] }]
    : [];
}
