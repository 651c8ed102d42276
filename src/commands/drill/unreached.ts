import { readFileSync, rmSync, writeFileSync } from "node:fs";
import type { ToolCall } from "../../core/index.ts";
import { purposeOf } from "../../judge/index.ts";

/** Finds the tools that reach a server around the proxy, from the ports that the agent's processes note in `file`. */
export class Unreached {
  readonly #file: string;
  readonly #ports: { port: string; calls: ToolCall[] }[] = [];

  constructor(file: string) {
    this.#file = file;
    writeFileSync(file, "");
  }

  /** Puts the connections since the last time down to these calls. */
  note(calls: ToolCall[] = []): void {
    const ports = readFileSync(this.#file, "utf8").match(/\d+/g) ?? [];
    for (const port of ports.slice(this.#ports.length)) this.#ports.push({ port, calls });
  }

  /** `own` holds our addresses. A database has no HTTP response that we could have broken. */
  end(own: Record<string, string>): Set<string> {
    rmSync(this.#file);
    const ours = Object.values(own).flatMap((value) => (URL.canParse(value) ? new URL(value).port : []));
    const calls = this.#ports.flatMap(({ port, calls }) => (ours.includes(port) ? [] : calls));
    return new Set(calls.filter((call) => purposeOf(call.name, call).kind !== "sql").map(({ name }) => name));
  }
}
