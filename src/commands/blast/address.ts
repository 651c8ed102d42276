import { readFileSync } from "node:fs";
import { hostname, networkInterfaces } from "node:os";
import { isLoopback } from "../../http/index.ts";

/** The names and addresses of a machine, in lower case and without brackets. */
export interface Machine {
  names: string[];
  /** Each line of its hosts file: an address, then its names. */
  aliases: string[][];
}

const THIS_MACHINE = ["0.0.0.0", "::", "host.docker.internal", "host.containers.internal", "gateway.docker.internal"];
const DEFAULT_PORTS: Record<string, number> = { http: 80, https: 443, ws: 80, wss: 443 };

/** A host with an optional scheme and port. The port may be an argument of its own: `("localhost", 4000)`. */
const AUTHORITY =
  /(?<![\w.-])(?:([a-z]{2,10}):\\?\/\\?\/(?:[^\s/@"']{1,300}@)?)?(\[[\da-f:.]{2,45}\]|\w[\w.-]{0,252})(?:(?::|["'], *)(\d{1,5})(?!\w))?/gi;

export function thisMachine(): Machine {
  const addresses = Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address));
  const name = hostname().toLowerCase();
  const [short = name] = name.split(".");
  return { names: [name, short, `${short}.local`, ...addresses], aliases: hostsFile() };
}

function hostsFile(): string[][] {
  try {
    const lines = readFileSync("/etc/hosts", "utf8").toLowerCase().replace(/#.*/g, "").split("\n");
    return lines.map((line) => line.match(/\S+/g) ?? []);
  } catch {
    return [];
  }
}

/** A server, under every spelling that can be known without asking DNS. */
export class Address {
  readonly port: number;
  readonly isLocal: boolean;
  readonly #hosts: Set<string>;

  constructor(url: URL, { names, aliases }: Machine) {
    const withAliases = (isKnown: (host: string) => boolean): string[] =>
      aliases.filter((line) => line.some(isKnown)).flat();
    const local = [...THIS_MACHINE, ...names, ...withAliases((host) => isLoopback(host) || names.includes(host))];
    const host = plainHost(url.hostname);
    this.port = Number(url.port) || (DEFAULT_PORTS[url.protocol.slice(0, -1)] ?? 0);
    this.isLocal = isLoopback(host) || local.includes(host);
    this.#hosts = new Set(this.isLocal ? local : [host, ...withAliases((each) => each === host)]);
  }

  hasHost(spelling: string): boolean {
    const host = plainHost(spelling);
    return this.#hosts.has(host) || (this.isLocal && isLoopback(host));
  }

  /** A quick test that rules out most texts, and so nearly halves the time of a search. */
  mayBeIn(text: string): boolean {
    if (text.includes(String(this.port))) return true;
    if (!this.#hasDefaultPort) return false;
    return this.isLocal ? text.includes(":") : [...this.#hosts].some((host) => text.toLowerCase().includes(host));
  }

  get #hasDefaultPort(): boolean {
    return Object.values(DEFAULT_PORTS).includes(this.port);
  }

  /** The offsets at which `text` spells this address, or one of the `others`, each a `host:port`. */
  offsetsIn(text: string, others: string[] = []): number[] {
    return [...text.matchAll(AUTHORITY)].flatMap(({ index, 0: whole, 1: scheme, 2: host = "", 3: port }) => {
      if (others.includes(`${host}:${port}`)) return index;
      if (!this.hasHost(host)) return [];
      if (port) return Number(port) === this.port ? index : [];
      // The port follows in a variable.
      if (text[index + whole.length] === ":") return [];
      if (scheme) return DEFAULT_PORTS[scheme.toLowerCase()] === this.port ? index : [];
      return this.#hasDefaultPort && !this.isLocal && host.includes(".") && text[index - 1] !== "@" ? index : [];
    });
  }

  /** The offset of a host of this address, whatever follows it, or -1. */
  hostIn(text: string): number {
    const hosts = text.matchAll(/\[[\da-f:.]{2,45}\]|(?<![\w:])::1\b|\w[\w.-]*/gi);
    return [...hosts].find(([host]) => this.hasHost(host))?.index ?? -1;
  }
}

function plainHost(spelling: string): string {
  return spelling
    .toLowerCase()
    .replace(/^\[|\]$|\.$/g, "")
    .replace(/^::ffff:(?=\d+\.)/, "")
    .replace(/^(?:0:){7}1$/, "::1");
}
