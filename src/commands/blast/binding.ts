import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { endianness } from "node:os";
import { promisify } from "node:util";
import { isLoopback } from "../../http/index.ts";
import type { Address } from "./address.ts";

/** `network` is any address that another machine could reach. `remote` is a host other than this machine. */
export interface Binding {
  reach: "loopback" | "network" | "closed" | "remote" | "unknown";
  addresses: string[];
}

const LISTEN = "0A";
const NETSTAT_MS = 10_000;

export async function bindingOf({ isLocal, port }: Address): Promise<Binding> {
  if (!isLocal) return { reach: "remote", addresses: [] };
  const found = await (process.platform === "linux" ? askProc(port) : askNetstat(port)).catch(() => undefined);
  if (!found) return { reach: "unknown", addresses: [] };
  const addresses = [...new Set(found)];
  return { reach: addresses.length === 0 ? "closed" : addresses.every(isLoopback) ? "loopback" : "network", addresses };
}

async function askProc(port: number): Promise<string[]> {
  // A kernel without IPv6 has no second table.
  const tables = [readFile("/proc/net/tcp", "utf8"), readFile("/proc/net/tcp6", "utf8").catch(() => "")];
  return listenersInProc((await Promise.all(tables)).join("\n"), port);
}

/** Unlike `lsof`, it sees the sockets of all users without privileges, on macOS, the BSDs and Windows. */
async function askNetstat(port: number): Promise<string[]> {
  const { stdout } = await promisify(execFile)("netstat", ["-an"], { timeout: NETSTAT_MS, maxBuffer: 2 ** 26 });
  return listenersInNetstat(stdout, port);
}

export function listenersInProc(table: string, port: number): string[] {
  return table.split("\n").flatMap((line) => {
    const [, local = "", , state] = line.trim().split(/\s+/);
    const [hex = "", hexPort = ""] = local.split(":");
    return state === LISTEN && Number.parseInt(hexPort, 16) === port ? addressFromHex(hex) : [];
  });
}

function addressFromHex(hex: string): string {
  const bytes = Buffer.from(hex, "hex");
  if (endianness() === "LE") bytes.swap32();
  const digits = bytes.toString("hex");
  if (bytes.length === 4 || /^0{20}ffff/.test(digits)) return bytes.subarray(-4).join(".");
  return new URL(`http://[${digits.replace(/.{4}(?!$)/g, "$&:")}]`).hostname.slice(1, -1);
}

/** A listener is recognised by having no peer, since Windows translates the word for its state. */
export function listenersInNetstat(output: string, port: number): string[] {
  const listeners = output.matchAll(/^ *tcp\d* +(?:\d+ +\d+ +)?(\S+)[.:](\d+) +\S+[.:][*0]\s/gim);
  return [...listeners].flatMap(([, host = "", listening]) =>
    Number(listening) === port ? host.replace(/^\[|\]$/g, "").replace("*", "0.0.0.0") : [],
  );
}
