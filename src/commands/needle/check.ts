import { UsageError } from "../../core/index.ts";
import { bodyKindOf, hasPlaceholder } from "./ask.ts";
import type { NeedleSettings } from "./types.ts";

/** How the user writes a setting: as a flag, or as a key. */
type Spell = (key: keyof NeedleSettings) => string;

/** Throws a `UsageError` for settings that cannot make a needle. */
export function checkNeedle(settings: NeedleSettings, spell: Spell): void {
  const mistake = agentMistake(settings, spell) ?? plantingMistake(settings, spell);
  if (mistake) throw new UsageError(mistake);
}

function agentMistake(settings: NeedleSettings, spell: Spell): string | undefined {
  const { command, url, data, headers, prompt } = settings;
  if (prompt !== undefined && !/\{(?:url|id)\}/.test(prompt)) {
    return `${spell("prompt")} must say where the needle is. Put {url} or {id} in it.`;
  }
  if (url === undefined) {
    if (!command) return `There is no agent. Give ${spell("command")}, or ${spell("url")} for one that is running.`;
    if (data === undefined && !headers) return undefined;
    return `${spell("data")} and ${spell("headers")} go with ${spell("url")}. Add it.`;
  }
  if (!isHttp(url)) return `${spell("url")} must start with http:// or https://, such as http://localhost:8000/ask.`;
  if (new URL(url).username) return `${spell("url")} must hold no login. Send that with ${spell("headers")}.`;
  if (![url, data ?? ""].some(hasPlaceholder)) {
    return `The request asks nothing. Put {prompt} or {url} in ${spell("data")} or ${spell("url")}.`;
  }
  if (bodyKindOf(settings) !== "broken-json") return undefined;
  return `${spell("data")} is not valid JSON. Put each placeholder inside a string: {"question": "{prompt}"}.`;
}

function plantingMistake(settings: NeedleSettings, spell: Spell): string | undefined {
  const { host, port, publicUrl, folder, plant, remove, prompt = "{url}" } = settings;
  const [first, second] = (["plant", "folder", host === undefined ? "port" : "host"] as const).filter(
    (key) => settings[key] !== undefined,
  );
  if (first && second) return `${spell(first)} and ${spell(second)} are two ways to plant the needle. Keep one.`;
  if ((plant === undefined) !== (remove === undefined)) {
    return `${spell("plant")} and ${spell("remove")} go together, so that no needle is left behind. Give both.`;
  }
  if (publicUrl !== undefined && !isHttp(publicUrl)) {
    return `${spell("publicUrl")} must start with http:// or https://, such as https://example.com/needles.`;
  }
  if (plant !== undefined) {
    if (!plant.includes("{id}")) return `${spell("plant")} must store the value under {id}. Put {id} in it.`;
    if (publicUrl !== undefined || !prompt.includes("{url}")) return undefined;
    return `Say where the agent finds what is planted: give ${spell("publicUrl")}, or a ${spell("prompt")} with {id} in place of {url}.`;
  }
  if (publicUrl === undefined) {
    const isEverywhere = host === "0.0.0.0" || host === "::";
    return isEverywhere ? `No agent can be sent to ${host}. Add ${spell("publicUrl")}.` : undefined;
  }
  if (folder !== undefined || port) return undefined;
  return `${spell("publicUrl")} must lead to the needle. Add the ${spell("port")} or ${spell("folder")} behind it.`;
}

function isHttp(url: string): boolean {
  return /^https?:\/\//.test(url) && URL.canParse(url);
}
