import type { ChildProcessByStdio } from "node:child_process";
import { once } from "node:events";
import type { Writable } from "node:stream";
import type { Severity } from "../../core/index.ts";
import { start } from "../../harness/index.ts";
import type { Send } from "../../http/index.ts";
import { printable } from "../../report/index.ts";
import { callLink } from "../links.ts";
import { NOTIFY_TIMEOUT_MS, notify } from "../notify.ts";
import type { ChannelSettings } from "./settings.ts";
import { type AlertMessage, titleOf } from "./state.ts";

export interface Channel {
  /** Its kind, numbered from the second on. It outlasts a corrected URL, so what was waiting goes to the new one. */
  name: string;
  /** Its host or its program: safe to show. */
  target: string;
  /** Rejects with a reason that holds no secret. */
  deliver(alertMessage: AlertMessage): Promise<unknown>;
}

/** What a webhook and a command are given. */
interface Payload {
  version: 1;
  id: string;
  status: AlertMessage["status"];
  alert: string;
  severity: Severity;
  title: string;
  message: string;
  tool?: string;
  caller?: string;
  /** The page of a call that shows it. */
  url?: string;
  since: string;
  time: string;
}

const JSON_TYPE = { "content-type": "application/json" };
const NTFY_TAGS = { firing: "rotating_light", resolved: "white_check_mark", test: "wrench" };

export function createChannels(all: ChannelSettings[], send: Send, origin?: () => string): Channel[] {
  return all.map((settings, index) => {
    const earlier = all.slice(0, index).filter(({ kind }) => kind === settings.kind).length;
    return {
      name: earlier > 0 ? `${settings.kind} ${earlier + 1}` : settings.kind,
      target: settings.kind === "command" ? programOf(settings.command) : settings.url.host,
      deliver: (alertMessage) => deliver(settings, payloadOf(alertMessage, origin?.()), send),
    };
  });
}

/** A command that was written as one string has its arguments, and perhaps a key, after the first space. */
function programOf([program = ""]: string[]): string {
  return program.replace(/\s.*/s, " …");
}

function payloadOf(alertMessage: AlertMessage, origin?: string): Payload {
  const { id, status, alert, time } = alertMessage;
  const url = origin && alert.call && origin + callLink(alert.call);
  const message = status === "resolved" ? `It was: ${alert.message}` : alert.message;
  return {
    version: 1,
    id,
    status,
    alert: alert.id,
    severity: alert.severity,
    title: printable(titleOf(alertMessage)),
    message: printable(url ? `${message} See ${url}` : message),
    tool: alert.tool,
    caller: alert.caller,
    url,
    since: new Date(alert.since).toISOString(),
    time: new Date(time).toISOString(),
  };
}

function deliver(channel: ChannelSettings, payload: Payload, send: Send): Promise<unknown> {
  const { status, severity, title, message } = payload;
  switch (channel.kind) {
    case "webhook":
      return notify(send, channel, { headers: JSON_TYPE, body: JSON.stringify(payload) });
    case "slack": {
      const text = `failloud: ${status}\n${asSlackCode(`${title}\n${message}`)}`;
      const body = JSON.stringify({ text, unfurl_links: false, unfurl_media: false });
      return notify(send, channel, { headers: JSON_TYPE, body });
    }
    case "ntfy": {
      // Headers can make ntfy act, so they hold only words of our own.
      const headers = {
        "content-type": "text/plain; charset=utf-8",
        title: `failloud: ${status}`,
        priority: status === "firing" && severity === "error" ? "high" : "default",
        tags: NTFY_TAGS[status],
      };
      return notify(send, channel, { headers, body: `${title}\n${message}` });
    }
    case "command":
      return runCommand(channel.command, payload);
  }
}

/** Slack's links and mentions need angle brackets. Services that copy its API also read Markdown and a bare @name. */
function asSlackCode(text: string): string {
  const inert = text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll("`", "'")
    .replaceAll("@", "@\u200B");
  return `\`\`\`\n${inert}\n\`\`\``;
}

function startAdvice(program: string, code?: string): string {
  if (code === "EACCES") return "Make it executable with chmod +x";
  if (/\s/.test(program)) return "Write it as a list: [program, argument]";
  const where = program.includes("/") ? `exists, as seen from ${process.cwd()}` : "is on the PATH";
  return `Check that it ${where}, and that its #! line names a program that is installed`;
}

/** There is no shell, and the arguments are only those of the config. */
async function runCommand([program = "", ...args]: string[], payload: Payload): Promise<void> {
  const env = {
    ...process.env,
    FAILLOUD_ALERT_STATUS: payload.status,
    FAILLOUD_ALERT_TITLE: payload.title,
    FAILLOUD_ALERT_MESSAGE: payload.message,
  };
  const signal = AbortSignal.timeout(NOTIFY_TIMEOUT_MS);
  const child = start<ChildProcessByStdio<Writable, null, null>>([program, ...args], {
    env,
    signal,
    killSignal: "SIGKILL",
    stdio: ["pipe", "ignore", "ignore"],
  });
  // A command need not read its input.
  child.stdin.on("error", () => {}).end(`${JSON.stringify(payload)}\n`);
  const [code, killedBy] = await once(child, "exit").catch((error: NodeJS.ErrnoException) => {
    if (signal.aborted) throw new Error(`${program} did not end in ${NOTIFY_TIMEOUT_MS / 1000} seconds`);
    throw new Error(
      `${programOf([program])} could not be started (${error.code}). ${startAdvice(program, error.code)}`,
    );
  });
  if (code !== 0) throw new Error(`${program} ended with ${killedBy ?? `status ${code}`}`);
}
