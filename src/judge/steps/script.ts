import { type JsonObject, matchesOf, parseJson } from "../../core/index.ts";

const TOOL_CALL = /\btools\.(\w{1,80})\(/g;
const COMMAND = /\bcmd["']?:\s{0,8}(["'`])((?:(?!\1)[^\\]|\\.){0,2000})/g;

/** What a script asks of its tools, where a model calls them from JavaScript, as in Codex: `await tools.exec_command(…)`. */
export function callInScript(source: string): { name?: string; args: JsonObject } | undefined {
  const script = source.slice(0, 20_000);
  const [name, ...others] = new Set(Array.from(matchesOf(script, TOOL_CALL), (call) => call[1]));
  if (!name) return undefined;
  const commands = Array.from(matchesOf(script, COMMAND), ([, , text]) => parseJson(`"${text}"`) ?? text);
  return { name: others.length > 0 ? undefined : name, args: commands.length > 0 ? { cmd: commands.join("; ") } : {} };
}
