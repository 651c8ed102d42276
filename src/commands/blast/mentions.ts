import { contains } from "../../core/index.ts";
import type { Address } from "./address.ts";
import type { FileSet } from "./file-set.ts";
import { importLines } from "./imports.ts";
import type { Launch } from "./launches.ts";
import { namesGiven, setsItself, useOf } from "./names.ts";
import type { Place, Source } from "./source.ts";

/** A place that holds the address, and the names under which it keeps it. */
export interface Mention extends Place {
  names: string[];
}

/** A variable that holds a host or a port alone. */
interface AddressPart extends Place {
  name: string;
  part: "host" | "port";
  matches: boolean;
}

const HOST_OR_PORT =
  /(?<![\w-])([\w-]{0,40}?(host(?:_?name)?|addr(?:ess)?|ip|server|port))["']?\]?(?:: *\w+ *=| *(?::=|=>|[=:]))([^\n]{0,200})/gi;
const LISTENS =
  /\b(?:listen|bind|serve|ListenAndServe|\w*HTTPServer|(?:app|uvicorn)\.run|run_app)\s*\(|--(?:bind|listen)\b/;
const CONTEXT = 100;
/** A longer one is minified, and its variables mean nothing. */
const LONGEST_LINE = 2000;
const OLLAMA_PORT = 11434;

/** Where the address is written out: whole, as a host and a port apart, or as the default of a client. */
export function findMentions(fileSet: FileSet, address: Address, launches: Launch[]): Mention[] {
  const ports = fileSet.sources
    .filter(({ text }) => text.includes(String(address.port)))
    .flatMap((each) => partsIn(each, address));
  const services = launches.flatMap(({ source, published = [] }) =>
    published.filter(({ port }) => address.isLocal && port === address.port).map(({ inside }) => ({ source, inside })),
  );
  return fileSet.sources.flatMap((source) => {
    const isInReach = (other: Source): boolean => contains(fileSet.projectFolderOf(other), source.path);
    const others = services.filter((service) => isInReach(service.source)).map(({ inside }) => inside);
    const parts = ports.filter(
      (variable) =>
        variable.source === source ||
        (variable.matches &&
          source.text.includes(variable.name) &&
          isInReach(variable.source) &&
          !setsItself(variable.name, source)),
    );
    const found = [...written(source, address, others, parts), ...pairs(source, parts)];
    return found.length > 0 ? found : byDefault(source, address);
  });
}

function written(source: Source, address: Address, others: string[], parts: AddressPart[]): Mention[] {
  const mayHold = (text: string): boolean => address.mayBeIn(text) || others.some((other) => text.includes(other));
  const variables = parts.filter(({ matches }) => matches);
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

/** False where the server binds the address, and in a sentence such as "try http://localhost:4000". */
function isInUse({ kind }: Source, before: string): boolean {
  const isInSentence = kind === "code" && /(?<![\w-])[a-z.]+ $/i.test(before) && !/\b(?:curl|wget)\b/.test(before);
  return !isInSentence && !LISTENS.test(before);
}

/** Such as `http://localhost:${LLM_PORT}`, or `f"http://{HOST}:4000"`. */
function composed(text: string, address: Address, parts: AddressPart[]): number[] {
  const uses = (part: AddressPart["part"]): number[] =>
    parts
      .filter((variable) => variable.part === part)
      .map(({ name }) => useOf(name, text))
      .filter((at) => at >= 0);
  const [hostVariables, portVariables] = [uses("host"), uses("port")];
  if (hostVariables.length > 0 && new RegExp(`:${address.port}\\b`).test(text)) return hostVariables.slice(0, 1);
  if (portVariables.length === 0) return [];
  const host = hostVariables[0] ?? address.hostIn(text);
  return host >= 0 && !/^[^\s:]*:\d/.test(text.slice(host)) ? [Math.min(host, ...portVariables)] : [];
}

function partsIn(source: Source, address: Address): AddressPart[] {
  const isPort = new RegExp(`^[^\\d]{0,80}(?<![\\w.])${address.port}(?![\\w.:])`);
  return source.text.split("\n").flatMap((text, line) => {
    if (text.length > LONGEST_LINE || LISTENS.test(text)) return [];
    const parts: AddressPart[] = [];
    // Values overlap the next assignment on their line, so each search resumes after the name.
    const pattern = new RegExp(HOST_OR_PORT);
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [whole, name = "", suffix = "", value = ""] = match;
      const part = /port/i.test(suffix) ? "port" : "host";
      const own = value.replace(/[\s,]+["']?[\w-]+["']?\s*[=:](?!\/).*/, "");
      const matches = part === "port" ? isPort.test(own) : address.hostIn(own) >= 0 && !/[a-z\d\]]:\d/i.test(own);
      parts.push({ source, line, name, part, matches });
      pattern.lastIndex = match.index + whole.length - value.length;
    }
    return parts;
  });
}

/** A port with the nearest host of the same prefix, such as `LLM_HOST` and `LLM_PORT`. */
function pairs(source: Source, parts: AddressPart[]): Mention[] {
  const prefix = ({ name }: AddressPart): string =>
    name.replace(/(?:host(?:_?name)?|addr(?:ess)?|ip|server|port)$/i, "").toLowerCase();
  const own = parts.filter((variable) => variable.source === source);
  return own.flatMap((port) => {
    if (port.part !== "port" || !port.matches) return [];
    const [host] = own
      .filter((variable) => variable.part === "host" && prefix(variable) === prefix(port))
      .sort((a, b) => Math.abs(a.line - port.line) - Math.abs(b.line - port.line));
    return host?.matches ? { source, line: port.line, names: [port.name] } : [];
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
